! Sweeps. With a field u(components, rows), a link's term is matmul(matrices(:, :, i), u(:, row)).
module kinplace_sweeps
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_sweep_create, kinplace_sweep_up, kinplace_sweep_down, kinplace_on_ready, &
    kinplace_free

  integer, parameter, public :: kinplace_shared = 1, kinplace_by_parent = 2, &
    kinplace_by_child = 3, kinplace_from_table = 4

  type, public :: kinplace_sweep
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_sweep
  end interface

  abstract interface
    ! values(:, i) belongs to the entity in rows(i). `status` is 0; any other value ends the sweep.
    subroutine kinplace_on_ready(rows, values, status)
      import
      integer, intent(in) :: rows(:)
      real(c_double), intent(inout) :: values(:, :)
      integer, intent(inout) :: status
    end subroutine
  end interface

  type :: callback
    procedure(kinplace_on_ready), pointer, nopass :: on_ready => null()
  end type

  type, bind(c) :: c_sweep_options
    integer(c_size_t) :: size = 0
    integer(c_int64_t) :: matrix_choice = 0, matrix_count = 0, matrix_size = 0
    type(c_ptr) :: matrices = c_null_ptr
    integer(c_int64_t) :: transposed = 0, choice_count = 0
    type(c_ptr) :: choices = c_null_ptr
    integer(c_int64_t) :: scalar_count = -1
    type(c_ptr) :: scalars = c_null_ptr
    integer(c_int64_t) :: op = 0
    type(c_funptr) :: on_ready = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
  end type

  abstract interface
    integer(c_int) function c_sweep(sweep, out, options) bind(c)
      import
      type(c_ptr), value :: sweep
      type(kinplace_field), value :: out
      type(c_sweep_options), intent(in) :: options
    end function
  end interface

  procedure(c_sweep), bind(c, name='kinplace_sweep_up') :: c_sweep_up
  procedure(c_sweep), bind(c, name='kinplace_sweep_down') :: c_sweep_down
  procedure(c_free), bind(c, name='kinplace_sweep_free') :: c_sweep_free

  interface
    integer(c_int) function c_sweep_create(distribution, sweep) &
        bind(c, name='kinplace_sweep_create')
      import
      type(c_ptr), value :: distribution
      type(c_ptr), intent(out) :: sweep
    end function
  end interface

contains

  subroutine kinplace_sweep_create(distribution, sweep, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_sweep), intent(out) :: sweep
    integer, intent(out) :: status
    status = c_sweep_create(distribution%c, sweep%c)
  end subroutine

  ! Without `matrix_choice`, matrices come from a table if there are `choices`, which count from 1,
  ! and otherwise there is one that is shared.
  subroutine kinplace_sweep_up(sweep, out, status, matrices, matrix_choice, choices, scalars, op, &
                               on_ready)
    include 'sweep_arguments.inc'
    call run(c_sweep_up, sweep, out, status, matrices, matrix_choice, choices, scalars, op, &
             on_ready)
  end subroutine

  subroutine kinplace_sweep_down(sweep, out, status, matrices, matrix_choice, choices, scalars, &
                                 op, on_ready)
    include 'sweep_arguments.inc'
    call run(c_sweep_down, sweep, out, status, matrices, matrix_choice, choices, scalars, op, &
             on_ready)
  end subroutine

  subroutine run(direction, sweep, out, status, matrices, matrix_choice, choices, scalars, op, &
                 on_ready)
    procedure(c_sweep) :: direction
    include 'sweep_arguments.inc'
    type(c_sweep_options) :: options
    integer(c_int32_t), allocatable, target :: from_zero(:)
    type(callback), target :: given
    options%size = c_sizeof(options)
    if (present(matrices)) then
      options%matrix_choice = merge(kinplace_from_table, kinplace_shared, present(choices))
      options%matrix_count = size(matrices, 3)
      ! Matrices that are not square get a size that every rank is then told is wrong.
      options%matrix_size = merge(size(matrices, 1), -1, size(matrices, 1) == size(matrices, 2))
      if (size(matrices) > 0) options%matrices = c_loc(matrices(1, 1, 1))
    end if
    if (present(matrix_choice)) options%matrix_choice = matrix_choice
    if (present(choices)) then
      from_zero = choices - 1
      options%choice_count = size(choices)
      if (size(choices) > 0) options%choices = c_loc(from_zero)
    end if
    if (present(scalars)) options%scalar_count = size(scalars)
    if (options%scalar_count > 0) options%scalars = c_loc(scalars(1))
    if (present(op)) options%op = op
    if (present(on_ready)) then
      given%on_ready => on_ready
      options%on_ready = c_funloc(pass_batch)
      options%context = c_loc(given)
    end if
    status = direction(sweep%c, out, options)
  end subroutine

  integer(c_int) function pass_batch(context, count, rows, cols, values) result(status) &
      bind(c, name='kinplace_fortran_pass_batch')
    type(c_ptr), value :: context
    integer(c_int64_t), value :: count, cols
    integer(c_int32_t), intent(in) :: rows(count)
    real(c_double), intent(inout) :: values(cols, count)
    type(callback), pointer :: given
    call c_f_pointer(context, given)
    status = 0
    call given%on_ready(rows + 1, values, status)
  end function

  subroutine free_sweep(sweep)
    type(kinplace_sweep), intent(inout) :: sweep
    call release(sweep%c, c_sweep_free)
  end subroutine
end module
