! What the manual's Fortran snippet uses without declaring it.
module given
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08, only: MPI_COMM_WORLD
  use kinplace, only: kinplace_link
  implicit none
  integer(int64), allocatable :: ids(:)
  type(kinplace_link), allocatable :: links(:)
  real(real64) :: energy
  integer :: status
end module
