"""The one way to run independent tasks: in local processes, or on a Dask cluster."""

import hashlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import Progress, silent

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 30
_MOST_JOBS = 61 if sys.platform == "win32" else sys.maxsize


@dataclass(frozen=True)
class Workers:
    """Where tasks run: `jobs` local processes, or the Dask scheduler at `scheduler`.

    A task carries its own seed, so results do not depend on where or how often it runs.
    """

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError("`jobs` must be at least 1.")

    def completed[Task, Result](
        self, work: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        """Yield (position of the task, its result) as each finishes. `work` must be importable."""
        if self.scheduler:
            yield from _on_cluster(self.scheduler, work, tasks)
        elif (jobs := min(self.jobs, len(tasks), _MOST_JOBS)) <= 1:
            yield from enumerate(map(work, tasks))
        else:
            with _processes(jobs) as executor:
                positions = {executor.submit(work, task): position for position, task in enumerate(tasks)}
                for future in as_completed(positions):
                    yield positions.pop(future), future.result()

    def map[Task, Result](
        self,
        work: Callable[[Task], Result],
        tasks: Sequence[Task],
        progress: Progress = silent,
        stage: str = "",
    ) -> list[Result]:
        """The results in the order of the tasks."""
        results: dict[int, Result] = {}
        progress(stage, 0, len(tasks))
        for position, result in self.completed(work, tasks):
            results[position] = result
            progress(stage, len(results), len(tasks))
        return [results[position] for position in range(len(tasks))]


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    # Forking a process that already runs sampler or BLAS threads can deadlock.
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise InputError("A worker process died, most likely short of memory. Try fewer `jobs`.") from error
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('`scheduler` needs Dask. In the checkout, run: pip install ".[dask]"') from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or leave out "
            "`scheduler`."
        ) from error


def _travelling() -> tuple[Callable[[], str], Callable[[str, bytes], tuple[bool, Any]]]:
    """A digest of this package's source, and a runner that checks it before it unpacks a task.

    Inner functions are sent whole, so they work on a worker with any version, or none.
    """

    def digest() -> str:
        found = find_spec("foosrank_pp")
        paths = Path(found.origin).parent.rglob("*.py") if found and found.origin else ()
        files = sorted(paths, key=Path.as_posix)
        return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()

    def run(expected: str, packed: bytes) -> tuple[bool, Any]:
        if digest() != expected:
            return False, None
        work, task = pickle.loads(packed)
        return True, work(task)

    return digest, run


def _on_cluster[Task, Result](
    address: str, work: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[tuple[int, Result]]:
    with _connected(address) as client:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError
        from distributed.protocol.pickle import dumps

        digest, run = _travelling()
        code = digest()
        finished: SimpleQueue[Any] = SimpleQueue()
        try:
            positions = {
                client.submit(run, code, dumps((work, task)), pure=False): at for at, task in enumerate(tasks)
            }
            for future in positions:
                future.add_done_callback(finished.put)
            while positions:
                future = _next_finished(finished, client, address)
                same_code, result = future.result()
                if not same_code:
                    raise InputError(
                        f"A Dask worker at {address} lacks foosrank-pp or has another version, whose answers "
                        "may differ. Install this one on every worker, and restart them."
                    )
                yield positions.pop(future), result
        except KilledWorker as error:
            raise InputError(
                f"A task killed every Dask worker that tried it, most likely by running out of memory. "
                f"Give the workers at {address} more, or leave out `scheduler`."
            ) from error
        except Exception as error:
            if isinstance(error, CommClosedError | CancelledError) or client.status != "running":
                gone = f"The Dask scheduler at {address} has gone away. Start it and run this again."
                raise InputError(gone) from error
            raise


def _next_finished(finished: SimpleQueue[Any], client: Any, address: str) -> Any:
    """Wait as long as there are workers, and for a while without, since a cluster may be replacing them."""
    staffed = time.monotonic()
    while time.monotonic() - staffed < _SECONDS_WITHOUT_WORKERS:
        with suppress(Empty):
            return finished.get(timeout=1)
        if client.nthreads():
            staffed = time.monotonic()
    raise InputError(
        f"The Dask scheduler at {address} has had no workers for {_SECONDS_WITHOUT_WORKERS} s. "
        f"Start one with `dask worker {address}`, or leave out `scheduler`."
    )
