import doctest
import math
import pickle
import random
import resource
import signal
import threading
from fractions import Fraction
from pathlib import Path

import kinplace
import pytest
from kinplace import ConflictError, Constraints, Hierarchy, InputError, Machine, Node, PlanWarning

FIGURES = ["splits", "strays", "traffic", "lower_bound", "max_load", "limit", "balanced"]


def random_links(count, seed=0):
    rng = random.Random(seed)
    return [(at, rng.randrange(at)) for at in range(1, count) for _ in range(rng.choice([1, 1, 2]))]


def test_the_manual_is_right(data):
    Path("data").symlink_to(data)
    page = (data.parent / "docs" / "python.md").read_text().replace("```", "")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for text in (page, kinplace.__doc__):
        outcome = runner.run(doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0))
        assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.mark.parametrize("seed", range(10))
def test_scores_follow_their_definitions(seed):
    rng = random.Random(seed)
    links, edges = random_links(60, seed), [rng.sample(range(60), 2) for _ in range(9)]
    weights = {at: rng.randrange(1, 9) for at in range(60)}
    costs = {at: rng.randrange(30) / 10 for at in range(60)}
    hierarchy = Hierarchy(links, weights=weights, family_weights=costs, families=edges)
    plan = kinplace.plan(hierarchy, 3, seed=seed)

    splits, strays = sum(plan[a] != plan[b] for a, b in edges), 0
    for parent in {parent for _, parent in links}:
        nodes = {plan[child] for child, above in links if above == parent}
        splits += Fraction(str(costs[parent])) * (len(nodes) - 1)
        strays += Fraction(str(costs[parent])) * (plan[parent] not in nodes)
    assert (plan.score.splits, plan.score.strays) == (float(splits), float(strays))
    assert plan.score.max_load == max(sum(map(weights.get, on)) for on in plan.by_node().values())
    assert plan.score.limit == math.ceil(Fraction(sum(weights.values()), 3)) * 103 // 100
    plan.write("plan.csv")
    named = {id_: str(node) for id_, node in plan.items()}
    for form in (plan, dict(plan), named, plan.node_of, plan.node_of.tolist(), "plan.csv"):
        assert kinplace.check(hierarchy, form, 3) == plan.score


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"objective": "traffic", "effort": "fast"},
        {"effort": "best", "imbalance": 0.2, "seed": 7},
    ],
)
def test_plans_are_those_of_the_program(program, options):
    hierarchy = Hierarchy(random_links(200))
    hierarchy.write("h.csv")
    flags = [f"--{name}={value}" for name, value in options.items()]
    expected = program("kinplace", "plan", "h.csv", "--nodes=4", *flags, "-o", "expected.csv")
    plan = kinplace.plan(hierarchy, 4, **options)
    plan.write("plan.csv")
    assert Path("plan.csv").read_text() == Path("expected.csv").read_text()
    assert [getattr(plan.score, key) for key in FIGURES] == [expected[key] for key in FIGURES]


def test_replanning_is_that_of_the_program(program):
    old = kinplace.plan(random_links(200), ["a", "b", "c"])
    old.write("old.csv")
    grown = Hierarchy(random_links(220)[::-1])
    grown.write("h.csv")
    flags = ["--machine=d,c,a,e", "--from=old.csv", "--max-moved=0.6"]
    expected = program("kinplace", "plan", "h.csv", *flags, "-o", "expected.csv")
    for form in (old, {id_: "abc"[node] for id_, node in old.items()}, "old.csv"):
        with pytest.warns(kinplace.InputWarning) as caught:
            plan = kinplace.plan(grown, "d,c,a,e", old=form, max_moved=0.6)
        assert any("must move" in str(warning.message) for warning in caught)
        plan.write("plan.csv")
        assert Path("plan.csv").read_text() == Path("expected.csv").read_text()
        moved = sum("abc"[old[id_]] != "dcae"[plan[id_]] for id_ in old)
        assert plan.moved_weight == expected["moved_weight"] == moved
    with pytest.warns(kinplace.InputWarning), pytest.raises(ConflictError):
        kinplace.plan(grown, "d,c,a,e", old=old, max_moved=0.01)


def test_each_kind_of_constraint_holds():
    nodes = [
        Node("a0", speed=2, host="a", memory=10),
        Node("a1", host="a", memory=10, tags="fast disk"),
        Node("b", gpus=1, memory=8e9),
    ]
    rules = {
        0: Constraints(pin="a0", apart="copies"),
        1: Constraints(apart=["copies"]),
        2: Constraints(needs="gpu"),
        3: Constraints(needs="fast disk", together="pair"),
        4: Constraints(together="pair"),
        5: Constraints(memory=11),
        6: Constraints(pin=1),
    }
    hierarchy = Hierarchy.from_parents([-1] + [0] * 39)
    plan = kinplace.plan(hierarchy, nodes, constraints=rules)
    assert plan.node_of[:7].tolist() == [0, 2, 2, 1, 1, 2, 1]
    assert [len(ids) for ids in plan.by_node().values()] == [20, 10, 10]
    assert (plan.score.splits, plan.score.host_splits) == (2, 1)
    assert list(plan.machine.nodes) == nodes
    with pytest.warns(PlanWarning, match="breaks a hard constraint"):
        score = kinplace.check(hierarchy, {**plan, 2: 0}, nodes, constraints=rules, imbalance=1)
    assert "'2'" in score.broken_constraint


def test_a_conflict_names_its_entities_and_survives_pickling():
    rules = {"a": Constraints(pin=0, together="t"), "b": Constraints(pin=1, together="t")}
    with pytest.raises(ConflictError, match="'a'.*'b'") as caught:
        kinplace.plan([("a", "b")], 2, constraints=rules)
    assert pickle.loads(pickle.dumps(caught.value)).proved


def test_a_missed_limit_is_a_warning_at_the_call():
    with pytest.warns(PlanWarning, match="misses its limits") as caught:
        score = kinplace.plan(Hierarchy(weights={"big": 9, "small": 1}), 2).score
    assert (score.balanced, score.lower_bound, caught[0].filename) == (False, None, __file__)


def test_a_plan_is_a_mapping_that_cannot_change():
    plan = kinplace.plan([(1, 0)], 1)
    assert plan == {1: 0, 0: 0}
    assert ("1" in plan, 2 in plan, None in plan) == (True, False, False)
    with pytest.raises(ValueError, match="read-only"):
        plan.node_of[0] = 1


def test_a_failed_write_leaves_the_older_file():
    plan = kinplace.plan([("a", "b")], 1)
    plan.write_report("report.html", title="Twelve cells")
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(kinplace.OutputError):
            plan.write_report("report.html")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Twelve cells" in Path("report.html").read_text()


def test_other_threads_run_during_a_call(monkeypatch):
    hierarchy, ticks, done = Hierarchy(random_links(1000)), [], threading.Event()
    plan_in_cpp, counts = kinplace._core.Problem.plan, []

    def tick():
        while not done.wait(0.0005):
            ticks.append(1)

    def counted(problem):
        before = len(ticks)
        node_of = plan_in_cpp(problem)
        counts.append(len(ticks) - before)
        return node_of

    monkeypatch.setattr(kinplace._core.Problem, "plan", counted)
    threading.Thread(target=tick).start()
    try:
        while not counts or (len(counts) < 20 and max(counts) < 10):
            kinplace.plan(hierarchy, 8, threads=1)
    finally:
        done.set()
    assert max(counts) >= 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda h: kinplace.plan(h, 0), "nodes"),
        (lambda h: kinplace.plan(h, 2**40), "count of nodes"),
        (lambda h: kinplace.plan(h, ["n", "n"]), "'n'"),
        (lambda h: kinplace.plan(h, [4, 2]), "name is 4"),
        (lambda h: kinplace.plan(h, 2, objective="cut"), "'siblings', 'traffic'"),
        (lambda h: kinplace.plan(h, 2, imbalance=-1), "imbalance"),
        (lambda h: kinplace.plan(h, 2, imbalance="3%"), "imbalance is '3%'"),
        (lambda h: kinplace.plan(h, 2, seed=-1), "seed is -1"),
        (lambda h: kinplace.plan(h, 2, max_moved=0.1), "needs an old plan"),
        (lambda h: kinplace.plan(h, 2, old={"z": 0}), "none of the entities"),
        (lambda h: kinplace.plan(h, 2, old=[0]), "1 entities"),
        (lambda h: kinplace.plan(h, 2, constraints={"z": Constraints()}), "names 'z'"),
        (lambda h: kinplace.plan(h, 2, constraints={"a": Constraints(pin=2)}), "node 2 of 2"),
        (lambda h: kinplace.plan(h, 2, constraints={"a": Constraints(memory=-1)}), "memory is"),
        (lambda h: kinplace.plan(h, 2, constraints={"a": Constraints(apart="")}), "apart is"),
        (lambda h: kinplace.plan(h, 2).write("absent/plan.csv"), "absent"),
        (lambda h: kinplace.check(h, [0, 2], 2), r"plan\[1\] is 2"),
        (lambda h: kinplace.check(h, {"a": 0}, 2), "'b' has no node"),
        (lambda h: kinplace.check(h, {"a": 0, "b": "x"}, 2), "'b' is on an unknown node"),
        (lambda h: kinplace.check(h, {"a": 0, "b": 1, "z": 0}, 2), "names 'z'"),
        (lambda h: Machine("nodes.csv"), "Machine.read"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, message):
    with pytest.raises(InputError, match=message):
        call(Hierarchy([("a", "b")]))


def test_check_at_best_effort_proves_that_a_ring_needs_two_cuts():
    ring = kinplace.Hierarchy(families=[(at, (at + 1) % 20) for at in range(20)])
    halves = {at: at // 10 for at in range(20)}
    assert kinplace.check(ring, halves, 2).lower_bound == 1
    assert kinplace.check(ring, halves, 2, effort="best").lower_bound == 2
