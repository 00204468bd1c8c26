! Operations and halos. Without a `root`, every rank gets the result.
module kinplace_operations
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_reduce_to_parents, kinplace_reduce_subtrees, kinplace_broadcast_to_children, &
    kinplace_total, kinplace_dot, kinplace_extremum, kinplace_begin_reduce_to_parents, &
    kinplace_begin_broadcast_to_children, kinplace_begin_total, kinplace_begin_dot, &
    kinplace_begin_extremum, kinplace_wait, kinplace_halo_create, kinplace_halo_exchange, &
    kinplace_halo_begin, kinplace_halo_wait, kinplace_free

  integer, parameter, public :: kinplace_sum = 0, kinplace_min = 1, kinplace_max = 2, &
    kinplace_mean = 3

  type, public :: kinplace_pending
    type(c_ptr) :: c = c_null_ptr
    type(c_number), private :: number
  end type

  type, public :: kinplace_halo
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_halo
  end interface

  abstract interface
    integer(c_int) function c_on_values(distribution, values, op, root, pending) bind(c)
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values
      integer(c_int), value :: op, root
      type(c_ptr), intent(out) :: pending
    end function
  end interface

  procedure(c_on_values), bind(c, name='kinplace_begin_total') :: c_begin_total
  procedure(c_on_values), bind(c, name='kinplace_begin_extremum') :: c_begin_extremum
  procedure(c_on_handle), bind(c, name='kinplace_halo_exchange') :: c_halo_exchange
  procedure(c_on_handle), bind(c, name='kinplace_halo_begin') :: c_halo_begin
  procedure(c_on_handle), bind(c, name='kinplace_halo_wait') :: c_halo_wait
  procedure(c_free), bind(c, name='kinplace_halo_free') :: c_halo_free

  interface
    integer(c_int) function c_begin_reduce_to_parents(distribution, values, out, op, pending) &
        bind(c, name='kinplace_begin_reduce_to_parents')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values, out
      integer(c_int), value :: op
      type(c_ptr), intent(out) :: pending
    end function

    integer(c_int) function c_reduce_subtrees(distribution, values, out, op) &
        bind(c, name='kinplace_reduce_subtrees')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values, out
      integer(c_int), value :: op
    end function

    integer(c_int) function c_begin_broadcast_to_children(distribution, values, out, pending) &
        bind(c, name='kinplace_begin_broadcast_to_children')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values, out
      type(c_ptr), intent(out) :: pending
    end function

    integer(c_int) function c_total(distribution, values, op, root, value) &
        bind(c, name='kinplace_total')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values
      integer(c_int), value :: op, root
      integer(c_int64_t), intent(inout) :: value
    end function

    integer(c_int) function c_dot(distribution, x, y, root, value) bind(c, name='kinplace_dot')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: x, y
      integer(c_int), value :: root
      integer(c_int64_t), intent(inout) :: value
    end function

    integer(c_int) function c_begin_dot(distribution, x, y, root, pending) &
        bind(c, name='kinplace_begin_dot')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: x, y
      integer(c_int), value :: root
      type(c_ptr), intent(out) :: pending
    end function

    integer(c_int) function c_wait(pending, value, entity) bind(c, name='kinplace_wait')
      import
      type(c_ptr), intent(inout) :: pending
      integer(c_int64_t), intent(inout) :: value
      type(c_ptr), value :: entity
    end function

    integer(c_int) function c_halo_create(distribution, out, halo) &
        bind(c, name='kinplace_halo_create')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: out
      type(c_ptr), intent(out) :: halo
    end function
  end interface

contains

  subroutine kinplace_reduce_to_parents(distribution, values, out, op, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(in) :: op
    integer, intent(out) :: status
    type(kinplace_pending) :: pending
    call kinplace_begin_reduce_to_parents(distribution, values, out, op, pending, status)
    if (status == 0) call kinplace_wait(pending, status)
  end subroutine

  subroutine kinplace_reduce_subtrees(distribution, values, out, op, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(in) :: op
    integer, intent(out) :: status
    status = c_reduce_subtrees(distribution%c, values, out, op)
  end subroutine

  subroutine kinplace_broadcast_to_children(distribution, values, out, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    type(kinplace_pending) :: pending
    call kinplace_begin_broadcast_to_children(distribution, values, out, pending, status)
    if (status == 0) call kinplace_wait(pending, status)
  end subroutine

  subroutine kinplace_total(distribution, values, op, value, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values
    integer, intent(in) :: op
    class(*), intent(inout) :: value
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    type(c_number) :: number
    number = number_for(values)
    status = c_total(distribution%c, values, op, root_or_all(root), number%bits)
    call give_number(number, value, status)
  end subroutine

  subroutine kinplace_dot(distribution, x, y, value, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: x, y
    class(*), intent(inout) :: value
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    type(c_number) :: number
    number = number_for(x)
    status = c_dot(distribution%c, x, y, root_or_all(root), number%bits)
    call give_number(number, value, status)
  end subroutine

  subroutine kinplace_extremum(distribution, values, op, value, entity, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values
    integer, intent(in) :: op
    class(*), intent(inout) :: value
    integer(c_int64_t), intent(inout) :: entity
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    type(kinplace_pending) :: pending
    call kinplace_begin_extremum(distribution, values, op, pending, status, root)
    if (status == 0) call kinplace_wait(pending, status, value, entity)
  end subroutine

  subroutine kinplace_begin_reduce_to_parents(distribution, values, out, op, pending, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(in) :: op
    type(kinplace_pending), intent(out) :: pending
    integer, intent(out) :: status
    status = c_begin_reduce_to_parents(distribution%c, values, out, op, pending%c)
  end subroutine

  subroutine kinplace_begin_broadcast_to_children(distribution, values, out, pending, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    type(kinplace_pending), intent(out) :: pending
    integer, intent(out) :: status
    status = c_begin_broadcast_to_children(distribution%c, values, out, pending%c)
  end subroutine

  subroutine kinplace_begin_total(distribution, values, op, pending, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values
    integer, intent(in) :: op
    type(kinplace_pending), intent(out) :: pending
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    pending%number = number_for(values)
    status = c_begin_total(distribution%c, values, op, root_or_all(root), pending%c)
  end subroutine

  subroutine kinplace_begin_dot(distribution, x, y, pending, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: x, y
    type(kinplace_pending), intent(out) :: pending
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    pending%number = number_for(x)
    status = c_begin_dot(distribution%c, x, y, root_or_all(root), pending%c)
  end subroutine

  subroutine kinplace_begin_extremum(distribution, values, op, pending, status, root)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values
    integer, intent(in) :: op
    type(kinplace_pending), intent(out) :: pending
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    pending%number = number_for(values)
    status = c_begin_extremum(distribution%c, values, op, root_or_all(root), pending%c)
  end subroutine

  subroutine kinplace_wait(pending, status, value, entity)
    type(kinplace_pending), intent(inout) :: pending
    integer, intent(out) :: status
    class(*), intent(inout), optional :: value
    integer(c_int64_t), intent(inout), optional, target :: entity
    type(c_ptr) :: entity_at
    entity_at = c_null_ptr
    if (present(entity)) entity_at = c_loc(entity)
    status = c_wait(pending%c, pending%number%bits, entity_at)
    if (present(value)) call give_number(pending%number, value, status)
  end subroutine

  subroutine kinplace_halo_create(distribution, out, halo, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: out
    type(kinplace_halo), intent(out) :: halo
    integer, intent(out) :: status
    status = c_halo_create(distribution%c, out, halo%c)
  end subroutine

  subroutine kinplace_halo_exchange(halo, status)
    type(kinplace_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_halo_exchange(halo%c)
  end subroutine

  subroutine kinplace_halo_begin(halo, status)
    type(kinplace_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_halo_begin(halo%c)
  end subroutine

  subroutine kinplace_halo_wait(halo, status)
    type(kinplace_halo), intent(in) :: halo
    integer, intent(out) :: status
    status = c_halo_wait(halo%c)
  end subroutine

  subroutine free_halo(halo)
    type(kinplace_halo), intent(inout) :: halo
    call release(halo%c, c_halo_free)
  end subroutine
end module
