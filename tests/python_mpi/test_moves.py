import kinplace
import numpy as np
import pytest
from kinplace import mpi
from world import COMM, IS_LAST, OWNER, PARENT, RANK, SIZE, N, assert_same, whole


def owners(cells):
    return cells.owner_of(range(cells.global_count))


def test_a_plan_is_applied_and_its_constraints_are_kept():
    hierarchy = kinplace.Hierarchy.from_parents(PARENT)
    plan = kinplace.plan(hierarchy, SIZE, constraints={5: kinplace.Constraints(pin=0)})
    cells = mpi.Distribution.from_plan(COMM, plan if RANK == 0 else None)
    assert_same(owners(cells), plan.node_of)
    assert_same(cells.parent_links[:, 1], PARENT[cells.parent_links[:, 0]])
    cells.migrate_to([SIZE - 1] * len(cells))
    cells.rebalance(np.zeros(len(cells)))
    assert owners(cells)[5] == 0
    assert owners(mpi.Distribution.from_plan(COMM, OWNER, hierarchy)).tolist() == OWNER.tolist()


def test_finding(cells):
    assert cells.owner_of([*range(N), N]).tolist() == [*OWNER, -1]
    assert cells.row_of([cells.entities[2], N]).tolist() == [2, -1]
    rows = cells.request_ghosts(range(N))
    assert_same(cells.with_ghosts(cells.entities)[rows], np.arange(N))
    assert len(cells) + len(cells.ghosts) == cells.row_count == N


def test_records_reach_their_owners_and_follow_them(cells):
    records = np.zeros(2 * N, [("serial", "u1"), ("place", "f4", 3)])
    records["serial"] = np.arange(2 * N)
    targets = np.arange(2 * N) ** 2 % N

    def check(ragged, ids):
        for id_, row in zip(ids, ragged, strict=True):
            assert_same(row, records[targets == id_])

    inside = cells.send_to_owners(targets[RANK::SIZE], records[RANK::SIZE])
    check(inside, cells.entities)
    check(cells.with_ghosts(inside), [*cells.entities, *cells.ghosts])
    check(cells.migrate_to(cells.entities % SIZE).migrate(inside), cells.entities)


def test_gather_and_scatter(cells):
    x = whole(np.float32, (2, 2))
    own = cells.scatter(x if IS_LAST else None, root=SIZE - 1)
    assert_same(own, x[cells.entities])
    assert_same(cells.gather(own, root=SIZE - 1), x if IS_LAST else None)


def test_changes(cells):
    x = np.r_[whole(), np.zeros(SIZE)]
    field, new = x[cells.entities], N + RANK
    move = cells.change(
        removed=[N - 1] if OWNER[N - 1] == RANK else [],
        added=[new],
        parent_links={new: 0},
        neighbour_links=[(new, 3)],
        cleared_parents=[id_ for id_ in cells.entities if id_ == 1],
        cleared_neighbours=cells.entities[cells.entities < N - 1],
    )
    assert (cells.entities[-1], cells.global_count, move.moved) == (new, N - 1 + SIZE, 0)
    assert_same(move.migrate(field), x[cells.entities])
    assert cells.neighbour_links.tolist() == [[new, 3]]
    assert cells.parent_links[-1].tolist() == [new, 0]
    assert 1 not in cells.parent_links[:, 0]


def test_two_costs_are_balanced(cells):
    costs = np.column_stack([np.ones(N), OWNER == 0])
    field = costs[cells.entities]
    move = cells.rebalance(field, imbalance=0.2)
    loads = np.array(COMM.allgather(move.migrate(field).sum(axis=0)))
    assert move.balance.imbalance == pytest.approx(loads.max(axis=0) / loads.mean(axis=0) - 1)
    assert (move.balance.balanced, move.balance.cause) == (True, None)
    assert move.moved == np.count_nonzero(owners(cells) != OWNER)


@pytest.mark.skipif(SIZE < 3, reason="the constraints need three ranks")
def test_constraints_are_obeyed(cells):
    own, ones = set(cells.entities.tolist()), np.ones(len(cells), int)
    with pytest.raises(kinplace.ConflictError):
        cells.rebalance(ones, memory=ones, memory_cap=N // SIZE - 1)
    move = cells.rebalance(
        ones,
        memory=ones,
        memory_cap=5 if RANK == 0 else None,
        pins={id_: id_ % SIZE for id_ in own & {1, 2, 3}},
        together=[(id_, 7) for id_ in own & {10, 20, 30}],
        apart=[(id_, 7) for id_ in own & {11, 12, 13}],
    )
    owner = owners(cells)
    assert owner[1:4].tolist() == [id_ % SIZE for id_ in (1, 2, 3)]
    assert (len(set(owner[10:31:10])), len(set(owner[11:14]))) == (1, 3)
    assert np.count_nonzero(owner == 0) <= 5
    assert not move.balance.balanced and move.balance.cause


def test_a_checkpoint_restores_types_on_other_rank_counts(cells, folder):
    fields = {"a": whole(np.float32, (2, 3)), "b": np.arange(N).astype("i2,f8")}
    own = {name: cells.with_ghosts(field[cells.entities]) for name, field in fields.items()}
    mpi.write_checkpoint(cells, folder / "run", own, {"step": np.int64(RANK + 4), "time": 0.1})
    half = COMM.Split(RANK % 2)
    saved = mpi.read_checkpoint(half, folder / "run")
    half.Free()
    assert saved.values == {"step": 4, "time": 0.1}
    assert saved.distribution.global_count == N
    for name, field in fields.items():
        assert_same(saved.fields[name], field[saved.distribution.entities])
