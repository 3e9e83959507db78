import os
import threading
from itertools import count, islice

import pytest

from rubricator.parallel import ordered_map, usable_cores


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 6),
        ({"cpu.max": "max 100000\n"}, 6),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "20000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 6),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 6),
    ],
)
def test_the_usable_cores_are_within_affinity_and_quota_unless_the_user_names_a_number(
    files, cores, tmp_path, monkeypatch
):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(6)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores
    monkeypatch.setenv("OMP_NUM_THREADS", "12")
    assert usable_cores(tmp_path) == 12


def test_results_come_in_order_though_a_later_one_is_ready_first():
    second_is_done = threading.Event()

    def square(number):
        if number == 1:
            assert second_is_done.wait(30)
        if number == 2:
            second_is_done.set()
        return number**2

    assert list(ordered_map(square, range(6), 2)) == [(number, number**2) for number in range(6)]


def test_one_thread_is_the_callers_own():
    assert {result for _, result in ordered_map(lambda _: threading.get_ident(), range(5), 1)} == {
        threading.get_ident()
    }


def test_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    assert len(list(islice(ordered_map(str, numbers, 3), 10))) == 10
    assert next(numbers) <= 13


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("in_reading", [True, False])
def test_an_error_comes_after_all_earlier_results_and_before_any_later(threads, in_reading):
    def checked(number):
        if number == 4:
            raise ValueError(number)
        return number

    function, items = (int, map(checked, range(9))) if in_reading else (checked, range(9))
    found = []
    with pytest.raises(ValueError, match="4"):
        for _, result in ordered_map(function, items, threads):
            found.append(result)
    assert found == [0, 1, 2, 3]
