! Exact sums across ranks. Without a `root`, every rank gets the result. The arguments are arrays
! of real64, or fields of any type of number.
module kinplace_sums
  use mpi_f08, only: MPI_Comm
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_exact_sum, kinplace_exact_reduce

  interface kinplace_exact_sum
    module procedure exact_sum, exact_sum_f08, sum_field, sum_field_f08
  end interface

  interface kinplace_exact_reduce
    module procedure exact_reduce, exact_reduce_f08, reduce_field, reduce_field_f08
  end interface

  interface
    integer(c_int) function c_exact_sum(comm, count, values, sum) &
        bind(c, name='kinplace_fortran_exact_sum')
      import
      integer(c_int), value :: comm
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      real(c_double), intent(inout) :: sum
    end function

    integer(c_int) function c_exact_reduce(comm, count, values, sum_count, sums, root) &
        bind(c, name='kinplace_fortran_exact_reduce')
      import
      integer(c_int), value :: comm, root
      integer(c_int64_t), value :: count, sum_count
      real(c_double), intent(in) :: values(*)
      real(c_double), intent(inout) :: sums(*)
    end function

    integer(c_int) function c_sum_field(comm, values, sum) &
        bind(c, name='kinplace_fortran_exact_sum_field')
      import
      integer(c_int), value :: comm
      type(kinplace_field), value :: values
      integer(c_int64_t), intent(inout) :: sum
    end function

    integer(c_int) function c_reduce_field(comm, values, sums, root) &
        bind(c, name='kinplace_fortran_exact_reduce_field')
      import
      integer(c_int), value :: comm, root
      type(kinplace_field), value :: values, sums
    end function
  end interface

contains

  subroutine exact_sum(comm, values, sum, status)
    integer, intent(in) :: comm
    real(c_double), intent(in) :: values(:)
    real(c_double), intent(inout) :: sum
    integer, intent(out) :: status
    status = c_exact_sum(comm, size(values, kind=c_int64_t), values, sum)
  end subroutine

  subroutine exact_sum_f08(comm, values, sum, status)
    type(MPI_Comm), intent(in) :: comm
    real(c_double), intent(in) :: values(:)
    real(c_double), intent(inout) :: sum
    integer, intent(out) :: status
    call exact_sum(comm%MPI_VAL, values, sum, status)
  end subroutine

  subroutine exact_reduce(comm, values, sums, status, root)
    integer, intent(in) :: comm
    real(c_double), intent(in) :: values(:)
    real(c_double), intent(inout) :: sums(:)
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    status = c_exact_reduce(comm, size(values, kind=c_int64_t), values, &
                            size(sums, kind=c_int64_t), sums, root_or_all(root))
  end subroutine

  subroutine exact_reduce_f08(comm, values, sums, status, root)
    type(MPI_Comm), intent(in) :: comm
    real(c_double), intent(in) :: values(:)
    real(c_double), intent(inout) :: sums(:)
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    call exact_reduce(comm%MPI_VAL, values, sums, status, root)
  end subroutine

  subroutine sum_field(comm, values, sum, status)
    integer, intent(in) :: comm
    type(kinplace_field), value :: values
    class(*), intent(inout) :: sum
    integer, intent(out) :: status
    type(c_number) :: number
    number = number_for(values)
    status = c_sum_field(comm, values, number%bits)
    call give_number(number, sum, status)
  end subroutine

  subroutine sum_field_f08(comm, values, sum, status)
    type(MPI_Comm), intent(in) :: comm
    type(kinplace_field), value :: values
    class(*), intent(inout) :: sum
    integer, intent(out) :: status
    call sum_field(comm%MPI_VAL, values, sum, status)
  end subroutine

  subroutine reduce_field(comm, values, sums, status, root)
    integer, intent(in) :: comm
    type(kinplace_field), value :: values, sums
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    status = c_reduce_field(comm, values, sums, root_or_all(root))
  end subroutine

  subroutine reduce_field_f08(comm, values, sums, status, root)
    type(MPI_Comm), intent(in) :: comm
    type(kinplace_field), value :: values, sums
    integer, intent(out) :: status
    integer, intent(in), optional :: root
    call reduce_field(comm%MPI_VAL, values, sums, status, root)
  end subroutine
end module
