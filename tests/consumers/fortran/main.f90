! On two ranks: plans a file, and sums values that cancel but for 2.
program consumer
  use mpi_f08
  use kinplace
  implicit none
  type(kinplace_hierarchy) :: hierarchy
  type(kinplace_machine) :: machine
  integer :: plan(6), rank, status
  double precision :: total

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)

  call kinplace_read_hierarchy('families.csv', hierarchy, status)
  if (status == 0) call kinplace_machine_create(2, machine, status)
  if (status == 0) call kinplace_make_plan(hierarchy, machine, plan, status)
  if (status /= 0) error stop 'no plan'
  if (plan(3) /= plan(5) .or. plan(3) == plan(4)) error stop 'a wrong plan'
  call kinplace_free(machine)
  call kinplace_free(hierarchy)

  call kinplace_exact_sum(MPI_COMM_WORLD, [merge(1d100, -1d100, rank == 0), 1d0], total, status)
  if (status /= 0) error stop 'no sum'
  if (total /= 2) error stop 'a wrong sum'
  call MPI_Finalize()
end program
