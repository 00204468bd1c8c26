! kinplace_field(u) views an array u(rows) or u(components, rows), or a section of one, without
! copying it. The compiler demands that u has the target attribute, so the view outlasts the call.
! For a derived type it is kinplace_field(c_loc(u), size(u), storage_size(u) / 8).
module kinplace_fields
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: number_for, give_number

  integer, parameter :: doubles = 1, floats = 2, integers = 3

  ! Room for the one number that C computes from a field, with the type that it has.
  type, public :: c_number
    integer(c_int64_t) :: bits = 0, holds = 0
  end type

  ! Pass a field by value. With intent(in), gfortran may assume that its array is not written.
  type, bind(c), public :: kinplace_field
    private
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, cols = 1, element_size = 0, row_stride = 0, col_stride = 0, &
      holds_doubles = 0
  end type

  interface
    integer(c_int) function c_refuse_result() bind(c, name='kinplace_fortran_refuse_result')
      import
    end function
  end interface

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
    field%holds_doubles = doubles
  end function

  type(kinplace_field) function of_real64_2(u) result(field)
    real(c_double), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
    field%holds_doubles = doubles
  end function

  type(kinplace_field) function of_real32_1(u) result(field)
    real(c_float), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
    field%holds_doubles = floats
  end function

  type(kinplace_field) function of_real32_2(u) result(field)
    real(c_float), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
    field%holds_doubles = floats
  end function

  type(kinplace_field) function of_int64_1(u) result(field)
    integer(c_int64_t), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
    field%holds_doubles = integers
  end function

  type(kinplace_field) function of_int64_2(u) result(field)
    integer(c_int64_t), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
    field%holds_doubles = integers
  end function

  type(kinplace_field) function of_int32_1(u) result(field)
    integer(c_int32_t), pointer, intent(in) :: u(:)
    include 'vector_view.inc'
  end function

  type(kinplace_field) function of_int32_2(u) result(field)
    integer(c_int32_t), pointer, intent(in) :: u(:, :)
    include 'matrix_view.inc'
  end function

  type(c_number) function number_for(field) result(number)
    type(kinplace_field), intent(in) :: field
    number%holds = field%holds_doubles
  end function

  ! Assigns the number to `value`, which is a real or a 64-bit integer, unless `status` is set.
  subroutine give_number(number, value, status)
    type(c_number), intent(in) :: number
    class(*), intent(inout) :: value
    integer, intent(inout) :: status
    real(c_double) :: as_real
    if (status /= 0 .or. number%holds == 0) return
    as_real = transfer(number%bits, 0.0_c_double)
    if (number%holds == floats) as_real = transfer(number%bits, 0.0_c_float)
    if (number%holds == integers) as_real = real(number%bits, c_double)
    select type (value)
    type is (real(c_double))
      value = as_real
    type is (real(c_float))
      value = real(as_real, c_float)
    type is (integer(c_int64_t))
      if (number%holds == integers) value = number%bits
      if (number%holds /= integers) status = c_refuse_result()
    class default
      status = c_refuse_result()
    end select
  end subroutine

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
