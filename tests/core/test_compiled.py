"""Kernels are compiled once, and their cache never gives code that is damaged, foreign or for another machine."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rubricator.core.arrays import code_cache, compiled
from rubricator.core.arrays.compiled import I64, Kernel

STEP = 1


def total(numbers: I64) -> int:
    found = 0
    for number in numbers:
        found += STEP * number
    return found


@pytest.fixture
def folders(tmp_path, monkeypatch):
    both = [tmp_path / "first", tmp_path / "second"]
    monkeypatch.setattr(code_cache, "_folders", lambda: iter(both))
    return both


def stored(folder):
    return sorted(path.name for path in folder.glob("*"))


def test_a_kernel_is_compiled_again_only_for_another_processor_or_meaning(folders, monkeypatch):
    assert Kernel(total)(np.arange(4)) == 6

    def refuse(*_):
        raise LookupError("not cached")

    monkeypatch.setattr("rubricator.core.arrays.compiler.object_code", refuse)
    assert Kernel(total)(np.arange(5)) == 10
    changes = [
        (vars(compiled), "_host", lambda host=compiled._host(): (host[0], "generic", "")),  # noqa: B008
        (vars(compiled), "_FORMAT", 0),
        (globals(), "STEP", 2),
    ]
    for change in changes:
        with monkeypatch.context() as changed, pytest.raises(LookupError):
            changed.setitem(*change)
            Kernel(total).load()


@pytest.mark.parametrize("numbers", [np.zeros(4, np.int32), np.zeros(4), np.arange(4)[::2]], ids=str)
def test_an_array_of_another_layout_is_refused(numbers):
    with pytest.raises(TypeError, match="contiguous array of int64"):
        Kernel(total)(numbers)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:32], lambda data: data[:-1], lambda data: data[:-1] + b"!"],
    ids=["empty", "only the digest", "cut short", "changed"],
)
def test_a_damaged_file_is_not_loaded_and_is_replaced(folders, damage):
    code_cache.write("a.o", b"code")
    (folders[0] / "a.o").write_bytes(damage((folders[0] / "a.o").read_bytes()))
    assert code_cache.read("a.o") is None
    code_cache.write("a.o", b"code")
    assert code_cache.read("a.o") == b"code"


def test_the_code_of_one_kernel_is_not_taken_for_another(folders):
    code_cache.write("a.o", b"code")
    (folders[0] / "a.o").rename(folders[0] / "b.o")
    assert code_cache.read("b.o") is None


@pytest.mark.parametrize(("name", "mode"), [(".", 0o777), (".", 0o1777), (".", 0o775), ("a.o", 0o666)])
def test_code_that_others_could_have_written_is_not_loaded(folders, name, mode):
    code_cache.write("a.o", b"code")
    (folders[0] / name).chmod(mode)
    assert code_cache.read("a.o") is None
    code_cache.write("a.o", b"own")
    assert code_cache.read("a.o") == b"own"


def test_code_that_another_user_owns_is_not_loaded(folders, monkeypatch):
    code_cache.write("a.o", b"code")
    real = os.fstat
    monkeypatch.setattr(os, "fstat", lambda file: os.stat_result((*real(file)[:4], 54321, *real(file)[5:])))
    assert code_cache.read("a.o") is None


def test_a_generous_umask_does_not_spoil_the_cache(folders):
    before = os.umask(0)
    try:
        code_cache.write("a.o", b"code")
    finally:
        os.umask(before)
    assert code_cache.read("a.o") == b"code"


def test_a_folder_that_cannot_be_made_is_passed_over(folders):
    folders[0].touch()
    code_cache.write("a.o", b"code")
    assert (code_cache.read("a.o"), stored(folders[1])) == (b"code", ["a.o"])
    folders.pop()
    code_cache.write("b.o", b"code")
    assert code_cache.read("b.o") is None


def test_writers_at_once_leave_one_whole_file(folders):
    def write_and_read(number):
        code_cache.write("a.o", bytes([number]) * 50_000)
        return len(code_cache.read("a.o"))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(40))) == {50_000}
    assert stored(folders[0]) == ["a.o"]
