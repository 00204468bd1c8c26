module kinplace_distributions
  use mpi_f08, only: MPI_Comm
  use kinplace_hierarchies, only: kinplace_hierarchy
  use kinplace_interop
  implicit none
  private
  public :: kinplace_link, kinplace_distribution_create, kinplace_distribute, &
    kinplace_set_device, kinplace_set_stream, kinplace_get_share, kinplace_get_device_links, &
    kinplace_get_parent_links, kinplace_free

  integer, parameter, public :: kinplace_cpu = 0, kinplace_cuda = 1

  type, public :: kinplace_distribution
    type(c_ptr) :: c = c_null_ptr
  end type

  ! A copy of what this rank holds. The neighbours of row i are the rows
  ! neighbour_rows(neighbour_offsets(i) : neighbour_offsets(i + 1) - 1).
  type, public :: kinplace_share
    integer(c_int64_t), allocatable :: entities(:), ghosts(:), neighbour_offsets(:), parents(:), &
      families(:)
    integer(c_int32_t), allocatable :: neighbour_rows(:), parent_rows(:)
  end type

  ! The addresses of the share's arrays on the distribution's device, as in C. Unlike those of
  ! kinplace_share, their rows and offsets count from 0.
  type, bind(c), public :: kinplace_device_links
    integer(c_size_t) :: size = 0
    type(c_ptr) :: entities, ghosts, neighbour_offsets, neighbour_rows, parents, parent_rows, &
      families, child_offsets, child_rows
  end type

  interface kinplace_distribution_create
    module procedure create, create_f08
  end interface

  ! An entity's id is its number in the hierarchy minus 1, as in C.
  interface kinplace_distribute
    module procedure distribute, distribute_f08
  end interface

  interface kinplace_free
    module procedure free_distribution
  end interface

  type, bind(c) :: c_share
    integer(c_size_t) :: size
    integer(c_int64_t) :: entity_count
    type(c_ptr) :: entities
    integer(c_int64_t) :: ghost_count
    type(c_ptr) :: ghosts, neighbour_offsets, neighbour_rows
    integer(c_int64_t) :: parent_count
    type(c_ptr) :: parents, parent_rows
    integer(c_int64_t) :: family_count
    type(c_ptr) :: families
  end type

  procedure(c_free), bind(c, name='kinplace_distribution_free') :: c_distribution_free

  interface
    integer(c_int) function c_create(comm, entities, distribution) &
        bind(c, name='kinplace_fortran_distribution_create')
      import
      integer(c_int), value :: comm
      type(c_entities), intent(in) :: entities
      type(c_ptr), intent(out) :: distribution
    end function

    integer(c_int) function c_distribute(comm, hierarchy, count, plan, distribution) &
        bind(c, name='kinplace_fortran_distribute')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: hierarchy
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: plan(*)
      type(c_ptr), intent(out) :: distribution
    end function

    integer(c_int) function c_set_device(distribution, device, threads) &
        bind(c, name='kinplace_set_device')
      import
      type(c_ptr), value :: distribution
      integer(c_int), value :: device, threads
    end function

    integer(c_int) function c_set_stream(distribution, stream) bind(c, name='kinplace_set_stream')
      import
      type(c_ptr), value :: distribution, stream
    end function

    integer(c_int) function c_get_device_links(distribution, links) &
        bind(c, name='kinplace_get_device_links')
      import
      type(c_ptr), value :: distribution
      type(kinplace_device_links), intent(inout) :: links
    end function

    integer(c_int) function c_get_share(distribution, share) bind(c, name='kinplace_get_share')
      import
      type(c_ptr), value :: distribution
      type(c_share), intent(inout) :: share
    end function

    integer(c_int) function c_get_parent_links(distribution, room, links, count) &
        bind(c, name='kinplace_get_parent_links')
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: room
      type(kinplace_link), intent(inout) :: links(*)
      integer(c_int64_t), intent(inout) :: count
    end function
  end interface

contains

  subroutine create(comm, ids, distribution, status, parent_links, neighbour_links)
    integer, intent(in) :: comm
    integer(c_int64_t), intent(in), contiguous, target :: ids(:)
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    type(kinplace_link), intent(in), optional, contiguous, target :: parent_links(:), &
      neighbour_links(:)
    status = c_create(comm, entities_of(ids, parent_links, neighbour_links), distribution%c)
  end subroutine

  subroutine create_f08(comm, ids, distribution, status, parent_links, neighbour_links)
    type(MPI_Comm), intent(in) :: comm
    integer(c_int64_t), intent(in), contiguous :: ids(:)
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    type(kinplace_link), intent(in), optional, contiguous :: parent_links(:), neighbour_links(:)
    call create(comm%MPI_VAL, ids, distribution, status, parent_links, neighbour_links)
  end subroutine

  subroutine distribute(comm, hierarchy, plan, distribution, status)
    integer, intent(in) :: comm
    type(kinplace_hierarchy), intent(in) :: hierarchy
    integer(c_int32_t), intent(in) :: plan(:)
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    status = c_distribute(comm, hierarchy%c, size(plan), plan, distribution%c)
  end subroutine

  subroutine distribute_f08(comm, hierarchy, plan, distribution, status)
    type(MPI_Comm), intent(in) :: comm
    type(kinplace_hierarchy), intent(in) :: hierarchy
    integer(c_int32_t), intent(in) :: plan(:)
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    call distribute(comm%MPI_VAL, hierarchy, plan, distribution, status)
  end subroutine

  subroutine kinplace_set_device(distribution, device, threads, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer, intent(in) :: device, threads
    integer, intent(out) :: status
    status = c_set_device(distribution%c, device, threads)
  end subroutine

  subroutine kinplace_set_stream(distribution, stream, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(c_ptr), intent(in) :: stream
    integer, intent(out) :: status
    status = c_set_stream(distribution%c, stream)
  end subroutine

  subroutine kinplace_get_device_links(distribution, links, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_device_links), intent(out) :: links
    integer, intent(out) :: status
    links%size = c_sizeof(links)
    status = c_get_device_links(distribution%c, links)
  end subroutine

  subroutine kinplace_get_share(distribution, share, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_share), intent(out) :: share
    integer, intent(out) :: status
    type(c_share) :: held
    held%size = c_sizeof(held)
    status = c_get_share(distribution%c, held)
    if (status /= 0) return
    share%entities = int64s_at(held%entities, held%entity_count)
    share%ghosts = int64s_at(held%ghosts, held%ghost_count)
    share%neighbour_offsets = int64s_at(held%neighbour_offsets, held%entity_count + 1) + 1
    share%neighbour_rows = &
      int32s_at(held%neighbour_rows, share%neighbour_offsets(held%entity_count + 1) - 1) + 1
    share%parents = int64s_at(held%parents, held%parent_count)
    share%parent_rows = int32s_at(held%parent_rows, held%parent_count) + 1
    share%families = int64s_at(held%families, held%family_count)
  end subroutine

  subroutine kinplace_get_parent_links(distribution, links, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_link), allocatable, intent(out) :: links(:)
    integer, intent(out) :: status
    type(kinplace_link) :: none(0)
    integer(c_int64_t) :: count
    count = 0
    status = c_get_parent_links(distribution%c, 0_c_int64_t, none, count)
    allocate (links(count))
    if (status /= 0) return
    status = c_get_parent_links(distribution%c, size(links, kind=c_int64_t), links, count)
  end subroutine

  function int64s_at(first, count) result(copy)
    type(c_ptr), intent(in) :: first
    integer(c_int64_t), intent(in) :: count
    integer(c_int64_t), allocatable :: copy(:)
    integer(c_int64_t), pointer :: held(:)
    allocate (copy(count))
    if (count == 0) return
    call c_f_pointer(first, held, [count])
    copy(:) = held
  end function

  function int32s_at(first, count) result(copy)
    type(c_ptr), intent(in) :: first
    integer(c_int64_t), intent(in) :: count
    integer(c_int32_t), allocatable :: copy(:)
    integer(c_int32_t), pointer :: held(:)
    allocate (copy(count))
    if (count == 0) return
    call c_f_pointer(first, held, [count])
    copy(:) = held
  end function

  subroutine free_distribution(distribution)
    type(kinplace_distribution), intent(inout) :: distribution
    call release(distribution%c, c_distribution_free)
  end subroutine
end module
