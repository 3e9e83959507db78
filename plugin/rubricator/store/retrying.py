"""Waiting out an engine that is throttling or briefly away; the client itself retries without a pause."""

from collections.abc import Callable
from typing import TypeVar

from elasticsearch import Elasticsearch
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential, wait_random

from rubricator.errors import UnavailableError
from rubricator.store.connection import engine_errors
from rubricator.store.refusals import ShardsNotReadyError

T = TypeVar("T")
PATIENCE_SECONDS = 120.0
_OPENING_SECONDS = 3.0


def patiently(client: Elasticsearch, request: Callable[[], T], patience: float = PATIENCE_SECONDS) -> T:
    """Send a request that is safe to repeat, again and again while the engine is unavailable."""

    def attempt() -> T:
        with engine_errors(client):
            return request()

    return _repeated(attempt, UnavailableError, patience)


def once_open(read: Callable[[], T]) -> T:
    """Read an index that another thread or process may just be making."""
    return _repeated(read, ShardsNotReadyError, _OPENING_SECONDS)


def _repeated(attempt: Callable[[], T], after: type[UnavailableError], patience: float) -> T:
    retrying = Retrying(
        retry=retry_if_exception_type(after),
        wait=wait_exponential(multiplier=0.1, max=10) + wait_random(0, 0.1),
        stop=stop_after_delay(patience),
        reraise=True,
    )
    return retrying(attempt)
