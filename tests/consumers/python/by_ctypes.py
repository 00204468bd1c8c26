"""by_ctypes.py LIBRARY: plans through the shared C library, with only Python's own modules."""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.kinplace_last_error.restype = ctypes.c_char_p
hierarchy, machine, node_of = ctypes.c_void_p(), ctypes.c_void_p(), (ctypes.c_int32 * 6)()

INPUT_ERROR = 1
assert library.kinplace_read_hierarchy(b"absent.csv", None, ctypes.byref(hierarchy)) == INPUT_ERROR
assert b"absent.csv" in library.kinplace_last_error()

assert library.kinplace_read_hierarchy(b"families.csv", None, ctypes.byref(hierarchy)) == 0
assert library.kinplace_machine_create(2, None, ctypes.byref(machine)) == 0
assert library.kinplace_make_plan(hierarchy, machine, None, 6, node_of) == 0
assert node_of[2] == node_of[4] != node_of[3]
