"""Work on all cores, with results that do not depend on how many there are."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import joblib
import numpy  # noqa: F401 - its BLAS must be loaded before threadpoolctl looks for it
from threadpoolctl import ThreadpoolController

from relshot.errors import InputError, quoted

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all."""

_AHEAD = 8  # tasks a thread: enough that one slow task does not leave the others idle


class SerialBlas:
    """Holds the loaded BLAS libraries to one thread while any thread is inside the block.

    Their own threads would fight ours for the cores, and change the order of sums.
    """

    def __init__(self) -> None:
        self._controller = ThreadpoolController().select(user_api="blas")
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


serial_blas = SerialBlas()


def thread_count(threads: int | None) -> int:
    """The threads asked for, or else every core that affinity and CPU quota allow."""
    if threads is None:
        return int(joblib.cpu_count())
    if not isinstance(threads, int) or threads < 1:
        raise InputError(f"threads is {quoted(threads)}. Use a whole number from 1 up.")
    return threads


def ordered_map(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, on several threads, reading only a bounded way ahead.

    If `items` fails, the results of the items before the failure still come first.
    """

    def run(item: T) -> R:
        with serial_blas:
            return function(item)

    pool = ThreadPoolExecutor(threads, thread_name_prefix="relshot")
    pending: deque[Future[R]] = deque()
    remaining = iter(items)
    try:
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception:
                yield from (future.result() for future in pending)
                raise
            pending.append(pool.submit(run, item))
            if len(pending) >= threads * _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
