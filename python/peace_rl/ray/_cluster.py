"""Sharing numbered games out among Ray's workers.

A game's result depends only on the job and its number, and tasks keep no state. So Ray may run a
lost task again anywhere, and each piece is taken exactly once.
"""

import logging
import pickle
import time
import uuid
from collections.abc import Iterator
from typing import Any, Protocol, TypeVar

from peace_rl._extras import needs_extra
from peace_rl._native import VERSION

with needs_extra("ray", "ray"):
    import ray
    import ray.cloudpickle

# Long enough to hide a task's few milliseconds of overhead, and little to lose with a worker.
TASK_SECONDS = 1.0
# A piece that kills this many workers is itself to blame.
MAX_RETRIES = 10

_Result = TypeVar("_Result", covariant=True)


class Job(Protocol[_Result]):
    def play(self, first: int, end: int) -> _Result: ...


# On a worker: the latest job by its key, as opening one loads models and starts bots.
_opened: dict[str, Job[Any]] = {}


def _play(version: str, key: str, pickled: bytes, piece: range) -> tuple[Any, float]:
    if version != VERSION:
        raise RuntimeError(f"a worker has peace-rl {VERSION}, but the job needs {version}")
    if key not in _opened:
        _opened.clear()
        _opened[key] = pickle.loads(pickled)
    started = time.perf_counter()
    return _opened[key].play(piece.start, piece.stop), time.perf_counter() - started


_task = ray.remote(num_cpus=1, max_retries=MAX_RETRIES)(_play)


class Cluster:
    """A running Ray cluster: the one that `ray.init` has joined, or else the one at `address`.

    This never starts a cluster. The default address finds one that runs on this machine, or that
    `RAY_ADDRESS` names.
    """

    def __init__(self, address: str | None = None) -> None:
        if address == "local":
            raise ValueError("Cluster starts no cluster; call ray.init() first, or run ray start")
        if not ray.is_initialized():
            ray.init(address=address or "auto", logging_level=logging.WARNING)
        elif address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise ValueError(f"Ray has already joined another cluster than {address}")

    @property
    def cores(self) -> int:
        """How many games it plays at once."""
        return int(ray.cluster_resources().get("CPU", 0))

    def _spread(self, job: Job[_Result], numbers: range, least: int = 1) -> Iterator[_Result]:
        """The results of pieces of `numbers`, in order. All but the last have at least `least`."""
        key = uuid.uuid4().hex
        pickled = ray.put(ray.cloudpickle.dumps(job))  # type: ignore[no-untyped-call]
        running: dict[Any, range] = {}
        finished: dict[int, tuple[range, _Result]] = {}
        unassigned, wanted, size = numbers, numbers.start, 1
        # After an error, the tasks that are left run out. Cancelling one just as it ends makes
        # Ray 2.61 abort the caller's whole process.
        while unassigned or running:
            # Asked anew each time, as workers come and go. A second task waits at each.
            slots = 2 * max(self.cores, 1)
            while unassigned and len(running) < slots and len(finished) < 8 * slots:
                # Pieces shrink near the end, so that the workers finish together.
                length = max(least, min(size, len(unassigned) // slots))
                piece, unassigned = unassigned[:length], unassigned[length:]
                running[_task.remote(VERSION, key, pickled, piece)] = piece
            for task in _ready(list(running)):
                piece = running.pop(task)
                result, seconds = _outcome(task)
                size = min(4 * len(piece), int(len(piece) * TASK_SECONDS / max(seconds, 1e-6)))
                finished[piece.start] = piece, result
            while wanted in finished:
                piece, result = finished.pop(wanted)
                wanted = piece.stop
                yield result


def _ready(tasks: list[Any]) -> list[Any]:
    """Waits for one task, and gives all that have ended."""
    ray.wait(tasks)
    ready: list[Any] = ray.wait(tasks, num_returns=len(tasks), timeout=0)[0]
    return ready


def _outcome(task: Any) -> Any:
    """An exception comes back as itself, with the worker's traceback as its cause."""
    try:
        return ray.get(task)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
