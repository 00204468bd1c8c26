"""Starts the program `kinplace`, which lies in this folder.

This is a package of its own, so that the command does not wait for NumPy to load.
"""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # the program would inherit Python's SIG_IGN
    os.execv(Path(__file__).with_name("kinplace"), sys.argv)
