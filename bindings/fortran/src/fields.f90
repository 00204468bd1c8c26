! kinplace_field(u) views an array u(rows) or u(components, rows), or a section of one, without
! copying it. The compiler demands that u has the target attribute, so the view outlasts the call.
! For a derived type it is kinplace_field(c_loc(u), size(u), storage_size(u) / 8).
module kinplace_fields
  use, intrinsic :: iso_c_binding
  implicit none
  private

  ! Pass a field by value. With intent(in), gfortran may assume that its array is not written.
  type, bind(c), public :: kinplace_field
    private
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, cols = 1, element_size = 0, row_stride = 0, col_stride = 0, &
      holds_doubles = 0
  end type

  interface kinplace_field
    module procedure of_address, of_real64_1, of_real64_2, of_real32_1, of_real32_2, of_int64_1, &
      of_int64_2, of_int32_1, of_int32_2
  end interface

contains

  type(kinplace_field) function of_address(first, rows, row_bytes) result(field)
    type(c_ptr), intent(in) :: first
    integer, intent(in) :: rows, row_bytes
    field%data = first
    field%rows = rows
    field%element_size = row_bytes
    field%row_stride = row_bytes
  end function

  type(kinplace_field) function of_real64_1(u) result(field)
    real(c_double), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
    field%holds_doubles = 1
  end function

  type(kinplace_field) function of_real64_2(u) result(field)
    real(c_double), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
    field%holds_doubles = 1
  end function

  type(kinplace_field) function of_real32_1(u) result(field)
    real(c_float), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
  end function

  type(kinplace_field) function of_real32_2(u) result(field)
    real(c_float), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
  end function

  type(kinplace_field) function of_int64_1(u) result(field)
    integer(c_int64_t), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
  end function

  type(kinplace_field) function of_int64_2(u) result(field)
    integer(c_int64_t), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
  end function

  type(kinplace_field) function of_int32_1(u) result(field)
    integer(c_int32_t), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
  end function

  type(kinplace_field) function of_int32_2(u) result(field)
    integer(c_int32_t), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
  end function

  ! Invalidates a view of a component such as u%x, for which gfortran points to the start of the
  ! struct. The sign of this is that an element and a section of it have different addresses.
  subroutine refuse_component(field, element, section)
    type(kinplace_field), intent(inout) :: field
    type(c_ptr), intent(in) :: element, section
    if (.not. c_associated(element, section)) field%element_size = 0
  end subroutine

  ! Returns the distance between two addresses in bytes.
  integer(c_int64_t) function distance(from, to)
    type(c_ptr), intent(in) :: from, to
    distance = transfer(to, 0_c_intptr_t) - transfer(from, 0_c_intptr_t)
  end function
end module
