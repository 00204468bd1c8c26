"""A network of the test's own, for programs that listen or connect. Nothing in it can get out."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

# Slurm resolves no address at all until some link beside lo has one.
SETUP = """set -e
ip link set lo up
ip link add name veth0 type veth peer name veth1
ip address add 10.0.0.1/24 dev veth0
ip link set veth0 up
ip link set veth1 up
echo ready
read -r _"""


def require(*programs, path=None):
    """Skips the test unless all of the programs are installed."""
    if missing := [name for name in programs if not shutil.which(name, path=path)]:
        pytest.skip(f"not installed: {', '.join(missing)}; .ci/run installs them")


@contextmanager
def private_network(*wrapper):
    """Gives the words that start a command inside, under `wrapper`. Skips the test where the
    system does not allow that."""
    require("unshare", "nsenter", "ip")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "--net", "bash", "-c", SETUP], text=True, **pipes) as holder:
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"cannot make a network namespace: {holder.stderr.read().strip()}")
        inside = ["nsenter", f"--net=/proc/{holder.pid}/ns/net", *wrapper]
        if (trial := subprocess.run([*inside, "true"], capture_output=True, text=True)).returncode:
            pytest.skip(f"cannot enter a namespace: {trial.stderr.strip()}")
        yield inside
