"""Where shards run: in this process, in local ones, or on Ray."""

import multiprocessing
import os
import site
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from ..components.threads import guard_worker
from ..files.jobs import RESUME
from ..files.writing import atomic_write

ShardT = TypeVar("ShardT")


class Workers(NamedTuple):
    submit: Callable[[Callable[[Any], bytes], Any], Future[bytes]]  # a task and its shard
    room: Callable[[], int]  # how many shards may be under way


def run_shards(
    task: Callable[[ShardT], bytes], shards: Iterable[tuple[Path, ShardT]], workers: Workers
) -> Iterator[bytes]:
    """Run the task on each shard whose file is not there yet. Gives each file that it writes."""
    running: dict[Future[bytes], Path] = {}

    def save_until(left: int) -> Iterator[bytes]:
        while len(running) > left:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                content = future.result()
                with (
                    atomic_write(running.pop(future)) as partial,
                    partial.open("wb") as file,
                ):
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                yield content

    try:
        for path, shard in shards:
            if not path.exists():
                running[workers.submit(task, shard)] = path
                yield from save_until(workers.room() - 1)
        yield from save_until(0)
    except BrokenExecutor:
        raise OSError(f"A worker died, perhaps for lack of memory. {RESUME}") from None


@contextmanager
def local_workers(processes: int, *, spawn: bool) -> Iterator[Workers]:
    """`spawn` is needed once CUDA has been started, which does not work in a fork."""
    if processes == 1:
        yield Workers(_run_here, lambda: 1)
        return
    context = multiprocessing.get_context("spawn" if spawn else None)
    with ProcessPoolExecutor(processes, context, initializer=_start_worker) as pool:
        try:
            yield Workers(pool.submit, lambda: 2 * processes)
        finally:
            pool.shutdown(cancel_futures=True)


def _run_here(task: Callable[[Any], bytes], shard: Any) -> Future[bytes]:
    future: Future[bytes] = Future()
    future.set_result(task(shard))
    return future


def _start_worker() -> None:
    """Let a worker end with its parent, or the workers of a killed run would wait for ever."""
    guard_worker()

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def ray_workers(address: str, processes: int | None) -> Iterator[Workers]:
    """Ray runs a shard again if its worker dies."""
    with tempfile.TemporaryDirectory() as home:
        with _environment(_offline(home) if address == "local" else {}):
            try:
                import ray
            except ImportError:
                raise ImportError(
                    "--ray needs Ray. Install spacy-mdrnn with the extra [ray]."
                ) from None
            local: dict[str, Any] = {"include_dashboard": False, "num_cpus": processes}
            ray.init(address, **(local if address == "local" else {}))
        try:
            remote = ray.remote(num_cpus=1, max_retries=3)(_call)
            yield Workers(
                lambda task, shard: remote.remote(task, shard).future(),
                lambda: 2 * max(1, int(ray.cluster_resources().get("CPU", 0))),
            )
        except ray.exceptions.RayError as error:
            raise OSError(
                f"Ray gave up on a shard: {getattr(error, 'cause', error)}"
            ) from None
        finally:
            ray.shutdown()


def _call(task: Callable[[Any], bytes], shard: Any) -> bytes:
    return task(shard)


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    earlier = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(earlier)


def _offline(home: str) -> dict[str, str]:
    """Gives the environment of a Ray that listens on loopback, and calls nobody."""
    # Without this file, Ray asks the clouds' metadata services where it is running, even
    # with its usage statistics off.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": home,
        "USERPROFILE": home,
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this means loopback
    }
