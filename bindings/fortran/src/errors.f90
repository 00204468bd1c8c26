module kinplace_errors
  use kinplace_interop
  implicit none
  private
  public :: kinplace_last_error, kinplace_last_warnings

  integer, parameter, public :: kinplace_ok = 0, kinplace_input_error = 1, &
    kinplace_shape_error = 2, kinplace_output_error = 3, kinplace_conflict_error = 4, &
    kinplace_device_error = 5, kinplace_memory_error = 6, kinplace_other_error = 7, &
    kinplace_overflow_error = 8

  interface
    type(c_ptr) function c_last_error() bind(c, name='kinplace_last_error')
      import
    end function

    type(c_ptr) function c_last_warnings() bind(c, name='kinplace_last_warnings')
      import
    end function
  end interface

contains

  function kinplace_last_error() result(text)
    character(:), allocatable :: text
    text = text_at(c_last_error(), strlen(c_last_error()))
  end function

  function kinplace_last_warnings() result(text)
    character(:), allocatable :: text
    text = text_at(c_last_warnings(), strlen(c_last_warnings()))
  end function
end module
