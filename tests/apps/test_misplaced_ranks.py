"""`kinplace-run` says when its ranks are not on the hosts of their nodes."""

import socket

import pytest

HERE = socket.gethostname()


@pytest.fixture
def warnings_for(reduce, write):
    write("h.csv", "id,parent\na,\nb,a\nc,a\nd,a\n")

    def run_on(machine, **options):
        ranks = machine.count("\n") - 1
        return reduce(ranks, "h.csv", "--machine", write("m.csv", machine), **options).err

    return run_on


def test_the_warning_counts_misplaced_ranks_and_names_the_first(warnings_for):
    message = warnings_for(f"node,host\na,{HERE}\nb,{HERE}x\nc,elsewhere\n")
    assert "2 of 3 ranks are not on the planned host" in message
    assert f"rank 1 is on '{HERE}', not '{HERE}x'" in message
    assert message.count("warning") == 1


def test_every_name_of_a_host_passes(warnings_for):
    other_form = HERE.split(".")[0] if "." in HERE else f"{HERE}.example"
    machine = f"node,host\na,{other_form.upper()}\nb,localhost\nc,127.0.0.1\nd,alias\n"
    assert warnings_for(machine, env={"SLURMD_NODENAME": "alias"}) == ""


def test_names_of_nodes_count_as_hosts_only_if_one_is_a_host(warnings_for):
    assert warnings_for("node,speed\nfast,1\nslow,1\n") == ""
    assert "rank 0 is on" in warnings_for(f"node,speed\nelsewhere,1\n{HERE},1\n")
