"""Waiting out an engine that is throttling or briefly away; the client itself retries without a pause."""

from collections.abc import Callable
from typing import TypeVar

from elasticsearch import Elasticsearch
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential, wait_random

from rubricator.errors import UnavailableError
from rubricator.store.connection import engine_errors

T = TypeVar("T")
PATIENCE_SECONDS = 120.0


def patiently(client: Elasticsearch, request: Callable[[], T], patience: float = PATIENCE_SECONDS) -> T:
    """Send a request that is safe to repeat, again and again while the engine is unavailable."""

    def attempt() -> T:
        with engine_errors(client):
            return request()

    retrying = Retrying(
        retry=retry_if_exception_type(UnavailableError),
        wait=wait_exponential(multiplier=0.1, max=10) + wait_random(0, 0.1),
        stop=stop_after_delay(patience),
        reraise=True,
    )
    return retrying(attempt)
