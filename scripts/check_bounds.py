"""Runs tests with every index in every kernel checked, so that one out of bounds raises `IndexError`.

python scripts/check_bounds.py tests/core
"""

import os
import sys
from functools import cache
from typing import Any, get_args

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numba
import pytest

from rubricator.core.arrays.compiled import Kernel
from rubricator.core.arrays.compiler import register


def as_declared(value: Any, kind: Any) -> Any:
    """An argument as the machine code would see it."""
    if hasattr(kind, "_fields"):
        return kind(*map(as_declared, value, kind.__annotations__.values()))
    if kind in (int, float):
        return kind(value)
    return value.reshape(-1).view(*get_args(get_args(kind)[1]))


@cache
def with_checks(kernel: Kernel) -> Any:
    for function in kernel.functions:
        register(function)
    return numba.njit(kernel.function, nogil=True, error_model="numpy")


def call(kernel: Kernel, *arguments: Any) -> int:
    return with_checks(kernel)(*map(as_declared, arguments, kernel.function.__annotations__.values()))


if __name__ == "__main__":
    Kernel.__call__ = call
    sys.exit(pytest.main(["--ignore", "tests/core/test_compiled.py", *sys.argv[1:]]))
