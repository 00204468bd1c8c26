! Kinplace from Fortran 2008. Each subroutine does what its namesake in <kinplace/kinplace.h> or
! <kinplace/kinplace_mpi.h> does, and gives a status. Entities and rows count from 1; nodes and
! ranks count from 0. A communicator is an integer or a type(MPI_Comm).
module kinplace
  use kinplace_arrays
  use kinplace_assemblies
  use kinplace_checkpoints
  use kinplace_distributions
  use kinplace_errors
  use kinplace_fields
  use kinplace_hierarchies
  use kinplace_matrices
  use kinplace_migrations
  use kinplace_operations
  use kinplace_plans
  use kinplace_sums
  use kinplace_sweeps
  use kinplace_transfers
  implicit none
  private :: c_number, number_for, give_number
end module
