"""Work on all cores, with results that do not depend on how many there are."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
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


class Turn:
    """Lets one thread at a time run a stretch of small NumPy calls.

    Each such call lets go of the interpreter, so two threads in them spend more time on handing it
    to and fro than they gain. A thread gives its turn up for a long native call.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holder: int | None = None

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._take()
        try:
            yield
        finally:
            self._leave()

    @contextmanager
    def given_up(self) -> Iterator[None]:
        if held := self._holder == threading.get_ident():
            self._leave()
        try:
            yield
        finally:
            if held:
                self._take()

    def _take(self) -> None:
        self._lock.acquire()
        self._holder = threading.get_ident()

    def _leave(self) -> None:
        self._holder = None
        self._lock.release()


turn = Turn()


class SerialBlas:
    """Holds the loaded BLAS libraries to one thread while any thread is inside the block.

    Their own threads would fight ours for the cores, and change the order of sums.
    """

    def __init__(self) -> None:
        libraries = ThreadpoolController().select(user_api="blas")
        self._shared = libraries.select(internal_api="openblas").select(threading_layer="pthreads")
        shared = [library["filepath"] for library in self._shared.info()]
        others = [lib["filepath"] for lib in libraries.info() if lib["filepath"] not in shared]
        self._local = libraries.select(filepath=others)  # these keep a limit for each thread
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._count(+1)
        try:
            with self._local.limit(limits=1):
                yield
        finally:
            self._count(-1)

    def _count(self, step: int) -> None:
        with self._lock:
            self._users += step
            if self._users == max(step, 0):  # the first in, or the last out
                # threadpoolctl ignores all but the first living thread that set a shared limit.
                # A thread that ends at once never becomes that one.
                switch = threading.Thread(target=self._switch)
                switch.start()
                switch.join()

    def _switch(self) -> None:
        if self._users:
            self._limit = self._shared.limit(limits=1)
        else:
            self._limit.restore_original_limits()


serial_blas = SerialBlas()


def thread_count(threads: int | None) -> int:
    """The threads asked for, or else every core that affinity and CPU quota allow."""
    if threads is None:
        return int(joblib.cpu_count())
    if not isinstance(threads, int) or threads < 1:
        raise InputError(f"threads is {quoted(threads)}. Use a whole number from 1 up.")
    return threads


def grouped(
    items: Iterable[T], size: Callable[[T], int], most: int, threads: int = 0
) -> Iterator[list[T]]:
    """Neighbours, until their sizes reach `most`. If `items` fails, those before still come.

    With `threads`, groups start small, so that a short input still keeps each of them busy.
    """
    group: list[T] = []
    held = total = 0
    try:
        for item in items:
            group.append(item)
            held += size(item)
            if held >= min(most, total // (4 * threads) if threads else most):
                yield group
                group, total, held = [], total + held, 0
    except Exception:
        yield from [group] * bool(group)
        raise
    yield from [group] * bool(group)


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], threads: int, ahead: int = _AHEAD
) -> Iterator[R]:
    """Like `map`, on several threads, reading only a bounded way ahead.

    If `items` fails, the results of the items before the failure still come first.
    """

    def run(item: T) -> R:
        with serial_blas():
            return function(item)

    def oldest() -> R:
        with serial_blas():  # held while waiting, so that it is not switched for every task
            return pending.popleft().result()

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
                while pending:
                    yield oldest()
                raise
            pending.append(pool.submit(run, item))
            if len(pending) >= threads * ahead:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)
