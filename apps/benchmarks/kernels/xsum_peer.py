"""Sums an array with xsum whenever kernel-benchmark asks, so that the two can take turns.

Each request is a count of doubles, followed by that many; a count of 0 means the last array again.
Each answer is the sum. All are in the machine's own binary form.
"""

import struct
import sys

import numpy as np
import xsum


def main() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    values = np.empty(0)
    while header := requests.read(8):
        (count,) = struct.unpack("q", header)
        if count > 0:
            values = np.frombuffer(requests.read(8 * count)).copy()
        accumulator = xsum.xsum_large_accumulator()
        xsum.xsum_add(accumulator, values)
        answers.write(struct.pack("d", xsum.xsum_round(accumulator)))
        answers.flush()


if __name__ == "__main__":
    main()
