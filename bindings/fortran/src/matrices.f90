! Sparse matrices over the neighbour links.
module kinplace_matrices
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_matrix_create, kinplace_stencil_create, kinplace_set_coefficients, &
    kinplace_multiply, kinplace_free

  type, public :: kinplace_matrix
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_matrix
  end interface

  abstract interface
    integer(c_int) function c_create(distribution, coefficients, matrix) bind(c)
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: coefficients
      type(c_ptr), intent(out) :: matrix
    end function
  end interface

  procedure(c_create), bind(c, name='kinplace_matrix_create') :: c_matrix_create
  procedure(c_create), bind(c, name='kinplace_stencil_create') :: c_stencil_create
  procedure(c_free), bind(c, name='kinplace_matrix_free') :: c_matrix_free

  interface
    integer(c_int) function c_set_coefficients(matrix, coefficients) &
        bind(c, name='kinplace_set_coefficients')
      import
      type(c_ptr), value :: matrix
      type(kinplace_field), value :: coefficients
    end function

    integer(c_int) function c_multiply(matrix, x, out) bind(c, name='kinplace_multiply')
      import
      type(c_ptr), value :: matrix
      type(kinplace_field), value :: x, out
    end function
  end interface

contains

  subroutine kinplace_matrix_create(distribution, coefficients, matrix, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: coefficients
    type(kinplace_matrix), intent(out) :: matrix
    integer, intent(out) :: status
    status = c_matrix_create(distribution%c, coefficients, matrix%c)
  end subroutine

  subroutine kinplace_stencil_create(distribution, coefficients, matrix, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: coefficients
    type(kinplace_matrix), intent(out) :: matrix
    integer, intent(out) :: status
    status = c_stencil_create(distribution%c, coefficients, matrix%c)
  end subroutine

  subroutine kinplace_set_coefficients(matrix, coefficients, status)
    type(kinplace_matrix), intent(in) :: matrix
    type(kinplace_field), value :: coefficients
    integer, intent(out) :: status
    status = c_set_coefficients(matrix%c, coefficients)
  end subroutine

  subroutine kinplace_multiply(matrix, x, out, status)
    type(kinplace_matrix), intent(in) :: matrix
    type(kinplace_field), value :: x, out
    integer, intent(out) :: status
    status = c_multiply(matrix%c, x, out)
  end subroutine

  subroutine free_matrix(matrix)
    type(kinplace_matrix), intent(inout) :: matrix
    call release(matrix%c, c_matrix_free)
  end subroutine
end module
