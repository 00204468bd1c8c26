"""What differs where the programs are built with sanitizers, as by scripts/sanitize."""

import os

import pytest

IS_SANITIZED = "KINPLACE_SANITIZED" in os.environ

limits_address_space = pytest.mark.skipif(
    IS_SANITIZED, reason="a sanitizer needs terabytes of address space"
)
