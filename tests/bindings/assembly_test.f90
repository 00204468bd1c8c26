! Assembly, finding and moving, on 3 ranks. The entities 0 to 5 form a ring in which i links to
! itself and to i + 1, and rank r owns r and r + 3. So its ghosts are the next rank's entities.
program assembly_test
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use kinplace
  implicit none
  integer :: rank, next, status
  integer(int64) :: ids(2)
  type(kinplace_link) :: links(4)
  type(kinplace_distribution) :: cells

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  next = mod(rank + 1, 3)
  ids = [rank, rank + 3]
  links = [kinplace_link(rank, rank), kinplace_link(rank, rank + 1), &
           kinplace_link(rank + 3, rank + 3), kinplace_link(rank + 3, mod(rank + 4, 6))]
  call kinplace_distribution_create(MPI_COMM_WORLD, ids, cells, status, neighbour_links=links)
  call finds()
  call assembles()
  call multiplies()
  call transfers()
  call moves()
  call kinplace_free(cells)
  call MPI_Finalize()

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds .and. status == kinplace_ok) return
    write (error_unit, *) what, ' fails; last error: ', kinplace_last_error()
    error stop
  end subroutine

  subroutine finds()
    integer, allocatable :: found(:)
    call expect('global_count', kinplace_global_count(cells) == 6)
    call kinplace_row_of(cells, int([rank + 3, next, 9], int64), found, status)
    call expect('row_of', all(found == [2, 3, 0]))
    call kinplace_owner_of(cells, int([5, 9], int64), found, status)
    call expect('owner_of', all(found == [2, -1]))
    call kinplace_request_ghosts(cells, int([rank, mod(rank + 2, 3)], int64), status, found)
    call expect('request_ghosts', all(found == [1, merge(3, 5, rank == 1)]))
    call kinplace_request_ghosts(cells, ids(:0), status)
  end subroutine

  subroutine assembles()
    type(kinplace_assembly) :: assembly
    type(kinplace_reverse_halo) :: halo
    integer(int64), target :: terms(2), sums(4)
    terms = [1, rank]
    sums = 10
    call kinplace_assembly_to_entities(cells, int([0, 4], int64), assembly, status)
    call kinplace_assembly_add(assembly, kinplace_field(terms), kinplace_field(sums), status)
    call expect('add', all(sums(:2) == merge(13, 10, [0, 1] == rank)))
    call kinplace_free(assembly)
    call kinplace_assembly_to_rows(cells, [0, 3], assembly, status)
    call kinplace_assembly_reduce(assembly, kinplace_field(terms), kinplace_field(sums), status)
    call expect('reduce', all(sums(:2) == [mod(rank + 2, 3), 0]))
    call kinplace_free(assembly)
    sums = [1, 1, 5, -5]
    call kinplace_reverse_halo_create(cells, kinplace_field(sums), halo, status, kinplace_max)
    call kinplace_reverse_halo_exchange(halo, status)
    call expect('reverse halo', all(sums(:2) == [5, 1]))
    sums(4) = 7
    call kinplace_reverse_halo_begin(halo, status)
    call kinplace_reverse_halo_wait(halo, status)
    call expect('begin and wait', all(sums(:2) == [5, 7]))
    call kinplace_free(halo)
  end subroutine

  subroutine multiplies()
    type(kinplace_assembly) :: assembly
    type(kinplace_matrix) :: matrix
    real(real64), target :: entries(4), coefficients(4), x(2), y(2)
    entries = [2, 10, -1, 1]
    x = ids
    call kinplace_assembly_to_links(cells, links, assembly, status)
    call kinplace_assembly_reduce(assembly, kinplace_field(entries), kinplace_field(coefficients), &
                                  status)
    call kinplace_matrix_create(cells, kinplace_field(coefficients), matrix, status)
    call kinplace_multiply(matrix, kinplace_field(x), kinplace_field(y), status)
    call expect('multiply', all(nint(y) == [12 * rank + 10, merge(-5, 1, rank == 2)]))
    call kinplace_free(matrix)
    call kinplace_stencil_create(cells, kinplace_field(entries(:2)), matrix, status)
    call kinplace_set_coefficients(matrix, kinplace_field(entries(3:)), status)
    call kinplace_multiply(matrix, kinplace_field(x), kinplace_field(y), status)
    call expect('stencil', all(nint(y) == [1, merge(-5, 1, rank == 2)]))
    call kinplace_free(matrix)
    call kinplace_free(assembly)
  end subroutine

  ! Each rank sends a number to the next rank's second entity, and it then passes through the calls.
  subroutine transfers()
    type(kinplace_records) :: records
    integer(int64), target :: counts(2), whole(6)
    integer, target :: sent(1), own(1), nearby(2), numbers(3)
    integer :: held
    sent = 100 + next
    call kinplace_send_to_owners(cells, int([next + 3], int64), kinplace_field(sent), records, &
                                 status)
    call expect('send_to_owners', kinplace_record_count(records) == 1)
    call kinplace_get_records(records, counts, kinplace_field(own), status)
    call expect('get_records', all(counts == [0, 1]) .and. own(1) == 100 + rank)
    call kinplace_free(records)
    call kinplace_exchange_ragged(cells, counts, kinplace_field(own), kinplace_field(nearby), &
                                  status)
    call expect('exchange_ragged', all(nearby == 100 + [rank, next]))
    held = merge(3, 0, rank == 1)
    call kinplace_gather(cells, kinplace_field(counts), kinplace_field(whole(:2 * held)), 1, status)
    call expect('gather', rank /= 1 .or. all(whole == [0, 0, 0, 1, 1, 1]))
    call kinplace_gather_ragged(cells, counts, kinplace_field(own), &
                                kinplace_field(numbers(:held)), 1, status)
    call expect('gather_ragged', rank /= 1 .or. all(numbers == [100, 101, 102]))
    counts = -1
    call kinplace_scatter(cells, kinplace_field(whole(:2 * held)), kinplace_field(counts), 1, &
                          status)
    call expect('scatter', all(counts == [0, 1]))
    call kinplace_scatter_ragged(cells, whole(:2 * held), kinplace_field(numbers(:held)), &
                                 kinplace_field(sent), 1, status)
    call expect('scatter_ragged', sent(1) == 100 + rank)
  end subroutine

  subroutine moves()
    type(kinplace_migration) :: migration
    type(kinplace_share) :: share
    call kinplace_change(cells, migration, status, cleared_neighbours=ids(:1))
    call kinplace_free(migration)
    call kinplace_migrate_to(cells, [rank, next], migration, status)
    call expect('migrate_to', kinplace_moved(migration) == 3)
    call kinplace_free(migration)
    call kinplace_get_share(cells, share, status)
    call expect('entities', all(share%entities == [rank, 3 + mod(rank + 2, 3)]))
    call expect('cleared links', all(share%neighbour_offsets == [1, 1, 3]))
  end subroutine
end program
