#!/usr/bin/env python3
"""Times the heat example with rebalancing, and with its first placement kept."""

import argparse
import subprocess


def run(command: list[str]) -> tuple[float, str]:
    """Returns the seconds and the checksum from the example's last line."""
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    words = output.splitlines()[-1].split()
    report = dict(zip(words[::2], words[1::2], strict=True))
    return float(report["seconds"]), report["checksum"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the example.")
    parser.add_argument("--program", default="build/examples/heat")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options, rest = parser.parse_known_args()
    command = ["mpirun", "-n", str(options.ranks), options.program, *rest]
    rounds = [(run(command), run([*command, "--keep-placement"])) for _ in range(options.rounds)]
    if len({checksum for both in rounds for _, checksum in both}) != 1:
        raise SystemExit("The runs' checksums differ.")
    rebalanced, kept = (min(times)[0] for times in zip(*rounds, strict=True))
    print(f"rebalanced {rebalanced:.2f} s, kept {kept:.2f} s, ratio {kept / rebalanced:.2f}")


if __name__ == "__main__":
    main()
