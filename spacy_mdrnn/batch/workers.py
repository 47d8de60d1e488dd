"""Where shards run: in this process, in local ones, or on Ray."""

import multiprocessing
import os
import site
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple
from unittest.mock import patch

from .shards import Finished, finish


class Workers(NamedTuple):
    submit: Callable[..., Future[Finished]]  # takes the arguments of `finish`
    room: Callable[[], int]  # how many shards may be under way


@contextmanager
def local_workers(processes: int, *, uses_gpu: bool) -> Iterator[Workers]:
    if processes == 1:
        yield Workers(_finish_here, lambda: 1)
        return
    # CUDA does not work in the fork of a process that has started it.
    context = multiprocessing.get_context("spawn" if uses_gpu else None)
    with ProcessPoolExecutor(processes, context, initializer=end_with_parent) as pool:
        try:
            yield Workers(
                lambda *arguments: pool.submit(finish, *arguments), lambda: 2 * processes
            )
        finally:
            pool.shutdown(cancel_futures=True)


def _finish_here(*arguments: Any) -> Future[Finished]:
    future: Future[Finished] = Future()
    future.set_result(finish(*arguments))
    return future


def end_with_parent() -> None:
    """Or the workers of a killed run would wait for ever."""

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
        with patch.dict(os.environ, _offline(home) if address == "local" else {}):
            try:
                import ray
            except ImportError:
                raise ImportError(
                    "--ray needs Ray. Install spacy-mdrnn with the extra [ray]."
                ) from None
            local: dict[str, Any] = {"include_dashboard": False, "num_cpus": processes}
            ray.init(address, **(local if address == "local" else {}))
        try:
            task = ray.remote(num_cpus=1, max_retries=3)(finish)
            yield Workers(
                lambda *arguments: task.remote(*arguments).future(),
                lambda: 2 * max(1, int(ray.cluster_resources().get("CPU", 0))),
            )
        except ray.exceptions.RayError as error:
            raise OSError(
                f"Ray gave up on a shard: {getattr(error, 'cause', error)}"
            ) from None
        finally:
            ray.shutdown()


def _offline(home: str) -> dict[str, str]:
    """The environment of a Ray that listens on loopback, and calls nobody."""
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
