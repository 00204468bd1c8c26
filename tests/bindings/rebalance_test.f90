! Rebalancing with two costs and hard constraints, on 3 ranks. Rank r starts with the ids from 12 r
! to 12 r + 11, which have no links.
program rebalance_test
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use kinplace
  implicit none
  integer :: rank, status, i, owner(0:35)
  integer(int64) :: ids(12)
  real(real64), target :: costs(2, 12)
  type(kinplace_distribution) :: cells
  type(kinplace_migration) :: move
  type(kinplace_balance_report) :: report

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  ids = [(12 * rank + i, i=0, 11)]
  costs(1, :) = 1
  costs(2, :) = merge(1, 0, rank == 0)

  call kinplace_distribution_create(MPI_COMM_WORLD, ids, cells, status)
  call kinplace_rebalance(cells, kinplace_field(costs), move, status)
  call look()
  call expect('two costs', &
              all([(count(owner == i) == 12 .and. count(owner(:11) == i) == 4, i=0, 2)]))
  call expect('their report', report%balanced .and. report%cause == '' .and. &
              size(report%imbalance) == 2 .and. all(report%imbalance <= 0.03))

  call kinplace_distribution_create(MPI_COMM_WORLD, ids, cells, status)
  call kinplace_rebalance(cells, kinplace_field(costs), move, status, &
                          memory=spread(1_int64, 1, 12), memory_cap=11_int64)
  call expect('a conflict', status == kinplace_conflict_error)
  call kinplace_rebalance(cells, kinplace_field(costs), move, status, &
                          memory=spread(1_int64, 1, 12), &
                          memory_cap=merge(6_int64, 99_int64, rank == 2), &
                          pins=[kinplace_pin(ids(1), mod(rank + 1, 3))], &
                          together=[kinplace_membership(ids(2), 7)], &
                          apart=[(kinplace_membership(ids(i), rank), i=3, 4)])
  call look()
  call expect('the cap', count(owner == 2) <= 6)
  call expect('pins', all(owner(0::12) == [1, 2, 0]))
  call expect('groups', all(owner(1::12) == owner(1)) .and. all(owner(2::12) /= owner(3::12)))
  call expect('a missed limit', .not. report%balanced .and. len(report%cause) > 0 .and. &
              report%imbalance(1) > 0.24)
  call MPI_Finalize()

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds) write (error_unit, *) what, ' fails; last error: ', kinplace_last_error()
    if (.not. holds) error stop
  end subroutine

  ! Reads the report and the owners of all entities, and frees the handles.
  subroutine look()
    integer :: id
    integer, allocatable :: found(:)
    call expect('a rebalance', status == kinplace_ok)
    call kinplace_get_balance(move, report, status)
    call kinplace_owner_of(cells, [(int(id, int64), id=0, 35)], found, status)
    owner = found
    call kinplace_free(move)
    call kinplace_free(cells)
  end subroutine
end program
