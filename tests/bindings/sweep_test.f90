! Sweeps, 32-bit reals and integers, on 3 ranks. The entities 0 to 5 form a chain in which i has the
! parent i - 1, and rank r owns r and r + 3.
module sweep_test_callbacks
  use, intrinsic :: iso_fortran_env
  implicit none
  integer :: refused_row = 0
contains
  subroutine add_ten(rows, values, status)
    integer, intent(in) :: rows(:)
    real(real64), intent(inout) :: values(:, :)
    integer, intent(inout) :: status
    if (any(rows == refused_row)) status = 42
    values(1, :) = values(1, :) + 10
  end subroutine
end module

program sweep_test
  use mpi_f08
  use kinplace
  use sweep_test_callbacks
  implicit none
  integer :: rank, status, link_count
  integer(int64) :: ids(2)
  type(kinplace_link) :: links(2)
  type(kinplace_distribution) :: cells
  type(kinplace_sweep) :: sweep

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  ids = [rank, rank + 3]
  links = [kinplace_link(rank + 3, rank + 2), kinplace_link(rank, rank - 1)]
  link_count = merge(1, 2, rank == 0)
  call kinplace_distribution_create(MPI_COMM_WORLD, ids, cells, status, links(:link_count))
  call kinplace_sweep_create(cells, sweep, status)
  call multiplies()
  call calls_a_function()
  call reduces()
  call kinplace_free(sweep)
  call kinplace_free(cells)
  call MPI_Finalize()

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds) write (error_unit, *) what, ' fails; last error: ', kinplace_last_error()
    if (.not. holds) error stop
  end subroutine

  subroutine multiplies()
    real(real64), target :: u(2, 2)
    real(real64) :: table(2, 2, 2)
    type(kinplace_share) :: share
    table(:, :, 1) = 0
    table(:, :, 2) = reshape([1, 1, 0, 1], [2, 2])  ! it turns (a, b) into (a, a + b)
    u = reshape([1, 0, 1, 0], [2, 2])
    call kinplace_sweep_up(sweep, kinplace_field(u), status, table, &
                           choices=spread(2, 1, link_count))
    call expect('a table', status == 0 .and. all(2 * u(2, :) == (6 - ids) * (5 - ids)))
    call kinplace_get_share(cells, share, status)
    u = reshape([1, 0, 1, 0], [2, 2])
    call kinplace_sweep_down(sweep, kinplace_field(u), status, &
                             spread(table(:, :, 2), 3, size(share%families)), kinplace_by_parent)
    call expect('by parent', status == 0 .and. all(2 * u(2, :) == ids * (ids + 1)))
    u = 1
    call kinplace_sweep_down(sweep, kinplace_field(u(1, :)), status, op=kinplace_max, &
                             scalars=spread(2d0, 1, link_count))
    call expect('scalars', status == 0 .and. all(u(1, :) == 2**ids) .and. all(u(2, :) == 1))
    call kinplace_sweep_up(sweep, kinplace_field(u), status, table(:, :merge(1, 2, rank == 1), :1))
    call expect('a matrix that is not square', index(kinplace_last_error(), 'matrix_size') > 0)
  end subroutine

  subroutine calls_a_function()
    real(real64), target :: u(2)
    u = 1
    refused_row = merge(2, 0, rank == 1)
    call kinplace_sweep_up(sweep, kinplace_field(u), status, on_ready=add_ten)
    call expect('a failure', status == kinplace_other_error .and. all(u == 1))
    refused_row = 0
    call kinplace_sweep_up(sweep, kinplace_field(u), status, on_ready=add_ten)
    call expect('a function', status == 0 .and. all(u == 11 * (6 - ids)))
  end subroutine

  subroutine reduces()
    integer(int64), parameter :: big = 2_int64**60
    integer(int64), target :: counts(2), sums(2)
    real(real32), target :: halves(2)
    integer(int64) :: total, entity
    real(real32) :: real_total
    counts = big + ids
    halves = 0.5
    call kinplace_total(cells, kinplace_field(counts), kinplace_sum, total, status)
    call expect('a total of integers', status == 0 .and. total == 6 * big + 15)
    call kinplace_extremum(cells, kinplace_field(counts), kinplace_max, total, entity, status)
    call expect('an extremum', status == 0 .and. total == big + 5 .and. entity == 5)
    call kinplace_dot(cells, kinplace_field(halves), kinplace_field(halves), real_total, status)
    call expect('a dot of reals', status == 0 .and. real_total == 1.5)
    call kinplace_exact_sum(MPI_COMM_WORLD, kinplace_field(halves), real_total, status)
    call expect('an exact sum', status == 0 .and. real_total == 3)
    call kinplace_exact_reduce(MPI_COMM_WORLD, kinplace_field(counts), kinplace_field(sums), status)
    call expect('exact sums', status == 0 .and. all(sums == 3 * big + [3, 12]))
    call kinplace_dot(cells, kinplace_field(counts), kinplace_field(counts), total, status)
    call expect('an overflow', status == kinplace_overflow_error)
    call kinplace_total(cells, kinplace_field(halves), kinplace_sum, total, status)
    call expect('an integer for a real', status == kinplace_shape_error)
  end subroutine
end program
