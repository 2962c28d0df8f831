"""Work through many videos on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event, local
from typing import TypeVar

import cv2

from violencezoo.errors import VideoError

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_WORKER = 16
_worker = local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def own_cores() -> int:
    """The cores that this thread's video does not share with the others of a `map_videos`."""
    return max(1, usable_cores() // getattr(_worker, "count", 1))


def stop_opencv_threads() -> None:
    """On small pictures they save no time, and spin between calls. It affects the process, so only commands do it."""
    cv2.setNumThreads(1)


def map_videos(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result | VideoError]:
    """Each item's result, in order, or the error of a video that cannot be read.

    Threads are enough, because decoding, resizing and inference all release the interpreter lock.
    """
    workers = workers or usable_cores()
    at_a_time = min(workers, len(items)) if isinstance(items, Sized) else workers
    abandoned = Event()

    def attempt(item: Item) -> Result | VideoError:
        _worker.abandoned, _worker.count = abandoned, at_a_time
        try:
            return work(item)
        except VideoError as error:
            return error

    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result | VideoError]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(attempt, item))
            if len(pending) > workers * _QUEUED_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """Let Ctrl-C end a worker in the middle of a long video."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise InterruptedError
