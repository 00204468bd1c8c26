! Assembly and the reverse halo. Without an `op` they sum.
module kinplace_assemblies
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  use kinplace_operations, only: kinplace_sum
  implicit none
  private
  public :: kinplace_assembly_to_rows, kinplace_assembly_to_entities, kinplace_assembly_to_links, &
    kinplace_assembly_add, kinplace_assembly_reduce, kinplace_reverse_halo_create, &
    kinplace_reverse_halo_exchange, kinplace_reverse_halo_begin, kinplace_reverse_halo_wait, &
    kinplace_free

  type, public :: kinplace_assembly
    type(c_ptr) :: c = c_null_ptr
  end type

  type, public :: kinplace_reverse_halo
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_assembly, free_reverse_halo
  end interface

  abstract interface
    integer(c_int) function c_create(distribution, count, targets, assembly) bind(c)
      import
      type(c_ptr), value :: distribution, targets
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: assembly
    end function

    integer(c_int) function c_assemble(assembly, values, out, op) bind(c)
      import
      type(c_ptr), value :: assembly
      type(kinplace_field), value :: values, out
      integer(c_int), value :: op
    end function
  end interface

  procedure(c_create), bind(c, name='kinplace_assembly_to_rows') :: c_to_rows
  procedure(c_create), bind(c, name='kinplace_assembly_to_entities') :: c_to_entities
  procedure(c_create), bind(c, name='kinplace_assembly_to_links') :: c_to_links
  procedure(c_assemble), bind(c, name='kinplace_assembly_add') :: c_add
  procedure(c_assemble), bind(c, name='kinplace_assembly_reduce') :: c_reduce
  procedure(c_free), bind(c, name='kinplace_assembly_free') :: c_assembly_free
  procedure(c_on_handle), bind(c, name='kinplace_reverse_halo_exchange') :: c_exchange
  procedure(c_on_handle), bind(c, name='kinplace_reverse_halo_begin') :: c_begin
  procedure(c_on_handle), bind(c, name='kinplace_reverse_halo_wait') :: c_wait
  procedure(c_free), bind(c, name='kinplace_reverse_halo_free') :: c_halo_free

  interface
    integer(c_int) function c_halo_create(distribution, out, op, halo) &
        bind(c, name='kinplace_reverse_halo_create')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: out
      integer(c_int), value :: op
      type(c_ptr), intent(out) :: halo
    end function
  end interface

contains

  ! A contribution to row 0 goes nowhere.
  subroutine kinplace_assembly_to_rows(distribution, rows, assembly, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int32_t), intent(in) :: rows(:)
    type(kinplace_assembly), intent(out) :: assembly
    integer, intent(out) :: status
    integer(c_int32_t), allocatable, target :: from_zero(:)
    allocate (from_zero(size(rows) + 1))  ! an empty array has no address
    from_zero(:size(rows)) = rows - 1
    status = c_to_rows(distribution%c, size(rows, kind=c_int64_t), c_loc(from_zero), assembly%c)
  end subroutine

  subroutine kinplace_assembly_to_entities(distribution, ids, assembly, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in), contiguous, target :: ids(:)
    type(kinplace_assembly), intent(out) :: assembly
    integer, intent(out) :: status
    type(c_entities) :: given
    given = entities_of(ids)
    status = c_to_entities(distribution%c, given%id_count, given%ids, assembly%c)
  end subroutine

  subroutine kinplace_assembly_to_links(distribution, links, assembly, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_link), intent(in), contiguous, target :: links(:)
    type(kinplace_assembly), intent(out) :: assembly
    integer, intent(out) :: status
    type(c_entities) :: given
    given = entities_of(neighbour_links=links)
    status = c_to_links(distribution%c, given%neighbour_link_count, given%neighbour_links, &
                        assembly%c)
  end subroutine

  subroutine kinplace_assembly_add(assembly, values, out, status, op)
    type(kinplace_assembly), intent(in) :: assembly
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    integer, intent(in), optional :: op
    status = c_add(assembly%c, values, out, op_or_sum(op))
  end subroutine

  subroutine kinplace_assembly_reduce(assembly, values, out, status, op)
    type(kinplace_assembly), intent(in) :: assembly
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    integer, intent(in), optional :: op
    status = c_reduce(assembly%c, values, out, op_or_sum(op))
  end subroutine

  subroutine kinplace_reverse_halo_create(distribution, out, halo, status, op)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: out
    type(kinplace_reverse_halo), intent(out) :: halo
    integer, intent(out) :: status
    integer, intent(in), optional :: op
    status = c_halo_create(distribution%c, out, op_or_sum(op), halo%c)
  end subroutine

  subroutine kinplace_reverse_halo_exchange(halo, status)
    type(kinplace_reverse_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_exchange(halo%c)
  end subroutine

  subroutine kinplace_reverse_halo_begin(halo, status)
    type(kinplace_reverse_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_begin(halo%c)
  end subroutine

  subroutine kinplace_reverse_halo_wait(halo, status)
    type(kinplace_reverse_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_wait(halo%c)
  end subroutine

  pure integer(c_int) function op_or_sum(op)
    integer, intent(in), optional :: op
    op_or_sum = kinplace_sum
    if (present(op)) op_or_sum = op
  end function

  subroutine free_assembly(assembly)
    type(kinplace_assembly), intent(inout) :: assembly
    call release(assembly%c, c_assembly_free)
  end subroutine

  subroutine free_reverse_halo(halo)
    type(kinplace_reverse_halo), intent(inout) :: halo
    call release(halo%c, c_halo_free)
  end subroutine
end module
