"""Waiting for what another thread does."""

import time


def eventually(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never came about"
        time.sleep(0.02)
    return result
