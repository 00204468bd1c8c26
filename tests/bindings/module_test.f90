! Runs on 3 ranks, and takes the folder of the example data and a file to write. Of the entities 0
! to 11, i has the parent i / 3 and the neighbour i + 1, and starts on rank mod(i, 3).
program module_test
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use kinplace
  implicit none
  integer :: rank, status, failures = 0
  character(4096) :: data, output
  type(kinplace_distribution) :: cells
  type(kinplace_share) :: share

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call get_command_argument(1, data)
  call get_command_argument(2, output)
  call plans_arrays()
  if (rank == 0) call plans_csr_arrays()
  if (rank == 0) call adds_weights()
  if (rank == 0) call plans_files()
  call distributes()
  call reduces()
  call totals()
  call sums()
  call exchanges()
  call migrates()
  call restarts()
  call kinplace_free(cells)
  call MPI_Finalize()
  if (failures > 0) error stop

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds) return
    write (error_unit, *) 'rank', rank, what, ' fails; last error: ', kinplace_last_error()
    failures = failures + 1
  end subroutine

  subroutine expect_ok(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    call expect(what, status == kinplace_ok .and. holds)
  end subroutine

  subroutine expect_error(expected, words)
    integer, intent(in) :: expected
    character(*), intent(in) :: words
    call expect(words, status == expected)
    call expect(words, index(kinplace_last_error(), words) > 0)
  end subroutine

  subroutine plans_arrays()
    type(kinplace_builder) :: builder
    type(kinplace_hierarchy) :: hierarchy
    type(kinplace_machine) :: machine
    type(kinplace_score) :: score
    character(:), allocatable :: name
    type(kinplace_plan_options) :: traffic = kinplace_plan_options(objective=kinplace_traffic)
    integer :: plan(6)
    real(real64) :: moved
    call kinplace_builder_create(6, builder, status, weights=[1d0])
    call expect_error(kinplace_shape_error, 'weights has a length of 1, but needs 6')
    call kinplace_builder_create(6, builder, status, weights=[1d0, 1d0, 1d0, 1d0, 1d0, 2d0])
    call kinplace_add_links(builder, [0], [1], status)
    call expect_error(kinplace_input_error, 'a child is 0, but must be from 1 to 6')
    call kinplace_add_links(builder, [2, 4, 6], [1, 3, 5], status)
    call kinplace_add_family(builder, [1, 6], 0.5d0, status)
    call kinplace_set_family_weight(builder, 5, 4d0, status)
    call kinplace_constrain(builder, 1, status, pin='c')
    call kinplace_constrain(builder, 3, status, needs='ssd', memory=8_int64)
    call kinplace_build(builder, hierarchy, status)
    call kinplace_entity_name(hierarchy, 6, name, status)
    call expect_ok('a name', name == '6')
    call kinplace_machine_create(3, machine, status, names=['aa', 'b ', 'c '], &
                                 tags=['ssd', 'ssd', '   '], memory=[4_int64, 8_int64, -1_int64])
    call kinplace_make_plan(hierarchy, machine, plan(:5), status)
    call expect_error(kinplace_shape_error, 'plan has a length of 5')
    call kinplace_make_plan(hierarchy, machine, plan, status, traffic)
    call expect_ok('a plan', all(plan == [2, 2, 1, 1, 0, 0]))

    call kinplace_distribute(MPI_COMM_WORLD, hierarchy, plan, cells, status)
    call kinplace_get_share(cells, share, status)
    call expect_ok('its share', size(share%entities) == 2 .and. &
                   all(plan(share%entities + 1) == rank))
    call kinplace_free(cells)

    plan(5) = 1
    call kinplace_score_plan(hierarchy, machine, plan, score, status, &
                             kinplace_plan_options(imbalance=1d0))
    call expect_ok('a score', score%splits == 0.5d0 .and. score%strays == 4 .and. &
                   score%limit == 6 .and. score%balanced == 1 .and. score%constraints_hold == 1)
    plan(5) = kinplace_lost_node
    call kinplace_replan(hierarchy, machine, plan, moved, status, traffic)
    call expect_ok('a replan', plan(5) == 0 .and. abs(7 * moved - 1) < 1d-9)
    call kinplace_free(builder)
    call kinplace_free(hierarchy)
    call kinplace_free(machine)
  end subroutine

  ! The path 1 - 2 - 3 - 4, whose edges weigh 5, 1 and 7.
  subroutine plans_csr_arrays()
    integer, parameter :: offsets(5) = [1, 2, 4, 6, 7], neighbours(6) = [2, 1, 3, 2, 4, 3]
    real(real64) :: edges(2, 6) = 0
    type(kinplace_hierarchy) :: graph
    type(kinplace_machine) :: pair
    type(kinplace_score) :: score
    integer :: plan(4)
    edges(1, :) = [5, 5, 1, 1, 7, 7]
    call kinplace_machine_create(2, pair, status)
    call kinplace_graph_from_csr(offsets, neighbours, graph, status, weights=[1d0], weight_count=2)
    call expect_error(kinplace_shape_error, 'weights has a length of 1, but needs 8')
    call kinplace_graph_from_csr(offsets, neighbours - 1, graph, status)
    call expect_error(kinplace_input_error, 'entity 1 lists itself')
    call kinplace_graph_from_csr(offsets, neighbours, graph, status, family_weights=edges(1, :), &
                                 weights=1d0 * [1, 2, 1, 3, 1, 3, 1, 2], weight_count=2)
    call kinplace_make_plan(graph, pair, plan, status)
    call kinplace_score_plan(graph, pair, plan, score, status, weight=2)
    call expect_ok('a graph', score%splits == 1 .and. score%min_load == 5)
    call kinplace_score_plan(graph, pair, [0, 1, 1, 0], score, status, &
                             kinplace_plan_options(imbalance=0.5d0, min_load=1d0, connected=1))
    call expect_ok('its shape', score%disconnected_nodes == 1 .and. score%balanced == 0)
    call kinplace_free(graph)

    call kinplace_hypergraph_from_csr(4, [0_int64, 3_int64], [0, 1, 3], graph, status, first=0)
    call kinplace_score_plan(graph, pair, [0, 0, 1, 1], score, status)
    call expect_ok('a hypergraph', score%splits == 1)
    call kinplace_free(graph)
    call kinplace_free(pair)
  end subroutine

  subroutine adds_weights()
    type(kinplace_builder) :: builder
    type(kinplace_hierarchy) :: hierarchy
    call kinplace_builder_create(2, builder, status)
    call kinplace_add_weights(builder, [1d0], status)
    call expect_error(kinplace_shape_error, 'weights has a length of 1, but needs 2')
    call kinplace_add_weights(builder, [1d0, 2d0], status, name='io')
    call kinplace_build(builder, hierarchy, status)
    call expect_ok('two weights', kinplace_weight_count(hierarchy) == 2)
    call kinplace_free(builder)
    call kinplace_free(hierarchy)
    call kinplace_read_hierarchy(trim(data)//'/weather.csv', hierarchy, status, &
                                 further_weight_columns=['none  '])
    call expect_ok('two columns', kinplace_weight_count(hierarchy) == 2)
    call kinplace_free(hierarchy)
  end subroutine

  subroutine plans_files()
    type(kinplace_hierarchy) :: hierarchy
    type(kinplace_machine) :: machine
    integer :: plans(3, 15)
    plans = -9
    call kinplace_read_hierarchy(trim(data)//'/weather.csv', hierarchy, status, id_column='key')
    call expect_error(kinplace_input_error, 'key')
    call kinplace_read_hierarchy(trim(data)//'/weather.csv', hierarchy, status)
    call kinplace_read_constraints(trim(data)//'/weather_constraints.csv', hierarchy, status)
    call kinplace_read_machine(trim(data)//'/weather_nodes.csv', machine, status)
    call expect_ok('entities', kinplace_entity_count(hierarchy) == 15)
    call expect_ok('nodes', kinplace_node_count(machine) == 3)
    call kinplace_make_plan(hierarchy, machine, plans(1, :), status)
    call kinplace_write_plan(output, hierarchy, machine, plans(1, :), status)
    call kinplace_read_plan(output, hierarchy, machine, plans(2, :), status)
    call kinplace_read_old_plan(output, hierarchy, machine, plans(3, :), status)
    call expect_ok('plan files', plans(1, 15) == 2 .and. all(plans == spread(plans(1, :), 1, 3)))
    call kinplace_free(hierarchy)
    call kinplace_free(machine)
  end subroutine

  subroutine distributes()
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int32_t, c_null_ptr
    type(kinplace_link), allocatable :: links(:)
    type(kinplace_device_links) :: on_device
    integer(c_int32_t), pointer :: children(:)
    integer(int64) :: ids(4)
    integer :: i
    ids = [0, 3, 6, 9] + rank
    call kinplace_distribution_create(MPI_COMM_WORLD%MPI_VAL, ids, cells, status, &
      parent_links=[(kinplace_link(ids(i), i - 1), i=1, 4)], &
      neighbour_links=[(kinplace_link(ids(i), mod(ids(i) + 1, 12_int64)), i=1, 4)])
    call kinplace_set_device(cells, kinplace_cpu, 1, status)
    call kinplace_get_share(cells, share, status)
    call expect_ok('rows from 1', all(ids(share%parent_rows) == share%parents) .and. &
                   all(share%neighbour_offsets == [1, 2, 3, 4, 5]) .and. &
                   all(share%ghosts(share%neighbour_rows - 4) == mod(ids + 1, 12_int64)))
    call kinplace_set_stream(cells, c_null_ptr, status)
    call expect_ok('a stream', .true.)
    call kinplace_get_device_links(cells, on_device, status)
    call c_f_pointer(on_device%child_rows, children, [count(ids > 0)])
    call expect_ok('rows from 0', all(ids(children + 1) / 3 == share%families))
    call kinplace_get_parent_links(cells, links, status)
    call expect_ok('links', size(links) == count(ids > 0) .and. all(links%to == links%from / 3))
  end subroutine

  subroutine reduces()
    real(real64), parameter :: of_children(0:3) = [3, 12, 21, 30]
    real(real64), parameter :: of_subtrees(0:3) = [66, 43, 23, 33]
    real(real64), target :: values(2, 0:3), inherited(4), out(2, size(share%parents))
    values(1, :) = real(share%entities, real64)
    values(2, :) = -values(1, :)
    out = 0
    inherited = 3
    call kinplace_reduce_to_parents(cells, kinplace_field(values), kinplace_field(out), &
                                    kinplace_sum, status)
    call expect_ok('sums', all(out(2, :) == -of_children(share%parents)))
    call kinplace_broadcast_to_children(cells, kinplace_field(out(1, :)), &
                                        kinplace_field(inherited), status)
    call expect_ok('a broadcast', all(inherited == of_children))
    call kinplace_reduce_subtrees(cells, kinplace_field(values(1, :)), kinplace_field(out(2, :)), &
                                  kinplace_sum, status)
    call expect_ok('subtrees', all(out(2, :) == of_subtrees(share%parents)))
    call kinplace_reduce_to_parents(cells, kinplace_field(values(:, rank / 2:)), &
                                    kinplace_field(out), kinplace_sum, status)
    call expect_error(kinplace_shape_error, 'on rank 2')
  end subroutine

  subroutine totals()
    real(real64), target :: values(4)
    integer(int32), target :: integers(4)
    real(real64) :: value
    integer(int64) :: entity
    type(kinplace_pending) :: pending
    integers = int(share%entities, int32)
    values = real(integers, real64)
    call kinplace_total(cells, kinplace_field(values), kinplace_mean, value, status)
    call expect_ok('a mean', value == 5.5d0)
    call kinplace_dot(cells, kinplace_field(values), kinplace_field(values), value, status, root=1)
    call expect_ok('a dot', value == 506 .eqv. rank == 1)
    call kinplace_extremum(cells, kinplace_field(values), kinplace_max, value, entity, status)
    call expect_ok('a maximum', value == 11 .and. entity == 11)
    call kinplace_begin_total(cells, kinplace_field(values), kinplace_min, pending, status)
    call kinplace_wait(pending, status, value)
    call expect_ok('a minimum', value == 0)
    call kinplace_total(cells, kinplace_field(integers), kinplace_sum, value, status)
    call expect_error(kinplace_shape_error, 'must be a field of doubles')
  end subroutine

  subroutine sums()
    real(real64) :: terms(0:2, 2), found(2)
    terms = reshape([1d100, 1d0, -1d100, 1d0, 2d0, 3d0], [3, 2])
    call kinplace_exact_sum(MPI_COMM_WORLD, terms(rank, :), found(1), status)
    call expect_ok('an exact sum', found(1) == 7)
    call kinplace_exact_reduce(MPI_COMM_WORLD, terms(rank, :), found, status)
    call expect_ok('exact sums', all(found == [1, 6]))
    call kinplace_exact_reduce(MPI_COMM_WORLD%MPI_VAL, terms(rank, :), found(:1), status, root=2)
    call expect_error(kinplace_shape_error, 'sums has a length of 1, but needs 2 (on rank 2)')
  end subroutine

  subroutine exchanges()
    type :: cell
      real(real32) :: heat
      integer :: id
    end type
    type(cell), target :: rows(8)
    real(real32), target :: pairs(2, 8)
    type(kinplace_halo) :: halo
    pairs = -1
    call kinplace_halo_create(cells, kinplace_field(pairs(2, :)), halo, status)
    pairs(:, :4) = spread(real(share%entities), 1, 2)
    call kinplace_halo_exchange(halo, status)
    call expect_ok('a section', all(pairs(2, 5:) == share%ghosts) .and. all(pairs(1, 5:) == -1))
    call kinplace_free(halo)

    rows = cell(0, -1)
    call kinplace_halo_create(cells, kinplace_field(rows%id), halo, status)
    call expect_error(kinplace_shape_error, 'no component')
    call kinplace_halo_create(cells, kinplace_field(c_loc(rows), 8, storage_size(rows) / 8), &
                              halo, status)
    rows(:4)%id = int(share%entities)
    call kinplace_halo_begin(halo, status)
    call kinplace_halo_wait(halo, status)
    call expect_ok('structs', all(rows(5:)%id == share%ghosts))
    call kinplace_free(halo)
  end subroutine

  subroutine migrates()
    type(kinplace_migration) :: move
    real(real64), target :: costs(4)
    integer(int64), target :: ids(4)
    integer(int64), allocatable, target :: moved(:), ragged(:)
    call kinplace_change(cells, move, status, removed=share%entities(4:), added=[30_int64 + rank])
    call kinplace_free(move)
    call kinplace_get_share(cells, share, status)
    call expect_ok('a change', all(share%entities == [0, 3, 6, 30] + rank))
    ids = share%entities
    costs = merge(9, 1, rank == 0)
    call kinplace_rebalance(cells, kinplace_field(costs), move, status, &
                            kinplace_rebalance_options(move_cost=1d9, always=1))
    call expect_ok('a rebalance', kinplace_moved(move) >= 2)
    call kinplace_get_share(cells, share, status)
    allocate (moved(size(share%entities)), ragged(size(share%entities)))
    call kinplace_migrate(move, kinplace_field(ids), kinplace_field(moved), status)
    call kinplace_migrate_ragged(move, spread(1_int64, 1, 4), kinplace_field(ids), &
                                 kinplace_field(ragged), status)
    call expect_ok('a migration', all(moved == share%entities) .and. all(ragged == moved))
    call kinplace_free(move)
  end subroutine

  subroutine restarts()
    type(kinplace_writer) :: writer
    type(kinplace_reader) :: reader
    integer(int64), allocatable, target :: ids(:)
    integer(int64), target :: found(12), ragged(12), counts(12)
    integer :: step
    real(real64) :: time
    allocate (ids, source=share%entities)
    call kinplace_writer_create(cells, output, writer, status)
    call kinplace_write_field(writer, 'id', kinplace_field(ids), status)
    call kinplace_write_ragged(writer, 'ids', 0 * ids + 1, kinplace_field(ids), status)
    call kinplace_write_value(writer, 'step', 7, status)
    call kinplace_write_value(writer, 'time', 0.5d0, status)
    call kinplace_commit(writer, status)
    call kinplace_free(writer)
    call kinplace_free(cells)

    call kinplace_reader_create(MPI_COMM_SELF, output, reader, cells, status)
    call kinplace_get_share(cells, share, status)
    call kinplace_read_field(reader, 'id', kinplace_field(found), status)
    call kinplace_read_counts(reader, 'ids', counts, status)
    call kinplace_read_ragged(reader, 'ids', kinplace_field(ragged), status)
    call kinplace_read_value(reader, 'step', step, status)
    call kinplace_read_value(reader, 'time', time, status)
    call expect_ok('a restart', all(found == share%entities) .and. all(ragged == found) .and. &
                   all(counts == 1) .and. step == 7 .and. time == 0.5d0)
    call kinplace_read_value(reader, 'step', found(1), status)
    call expect_error(kinplace_input_error, "'step' (a value of 4 bytes)")
    call kinplace_free(reader)
  end subroutine
end program
