"""Results do not depend on where tasks run."""

import os
import signal
import time
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import foosrank_pp as fr
from foosrank_pp.support import execution, machine
from foosrank_pp.support.execution import Workers


@pytest.fixture(scope="module")
def local():
    return fr.backtest(fr.example(), "elo,glicko:static")


def test_processes_give_the_local_result(local):
    pd.testing.assert_frame_equal(fr.backtest(fr.example(), "elo,glicko:static", jobs=2).table, local.table)


@pytest.mark.study
def test_a_cluster_gives_the_local_draws_even_when_a_worker_is_killed():
    from distributed import Client, LocalCluster

    settings = {"simulations": 10, "seed": 3}
    expected, killed = fr.calibrate("foosrank", **settings).ranks, []
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())

        def kill_part_way(stage, done=0, total=None):
            if done == 2:
                killed.append(psutil.Process(victim))
                killed[0].send_signal(signal.SIGKILL)

        found = fr.calibrate(
            "foosrank", scheduler=cluster.scheduler_address, progress=kill_part_way, **settings
        )
    assert not killed[0].is_running()
    pd.testing.assert_frame_equal(found.ranks, expected)


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        Workers(2).map(int, ["1", "x"])


@pytest.fixture
def cluster():
    """One worker, in a process of its own that a nanny restarts."""
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local,
    ):
        yield local


def test_a_cluster_that_fails_says_how(cluster, monkeypatch):
    workers = Workers(scheduler=cluster.scheduler_address)
    with pytest.raises(ValueError, match="invalid literal"):
        workers.map(int, ["1", "x"])
    with monkeypatch.context() as patch, pytest.raises(fr.InputError, match="another version"):  # noqa: PT012
        _, run = execution._travelling()
        patch.setattr(execution, "_travelling", lambda: (lambda: "other source", run))
        workers.map(int, ["1"])
    with pytest.raises(fr.InputError, match="killed every Dask worker"):
        workers.map(os._exit, [1])
    cluster.scale(0)
    cluster.sync(cluster._correct_state)
    monkeypatch.setattr(execution, "_SECONDS_WITHOUT_WORKERS", 2)
    with pytest.raises(fr.InputError, match="no workers"):
        workers.map(int, ["1"])


def test_a_scheduler_that_closes_part_way(cluster):
    def close(stage, done, total):
        if done == 1:
            cluster.close()

    with pytest.raises(fr.InputError, match="has gone away"):
        Workers(scheduler=cluster.scheduler_address).map(time.sleep, [0.5] * 20, close)


def test_no_more_processes_than_the_platform_allows(monkeypatch):
    monkeypatch.setattr(execution, "_MOST_JOBS", 1)
    assert Workers(100).map(lambda _: os.getpid(), range(100)) == [os.getpid()] * 100


@pytest.mark.parametrize(
    ("membership", "files", "cores", "free"),
    [
        (
            "0::/pod/box",
            {
                "pod/box/cpu.max": "max 100000",
                "pod/cpu.max": "250000 100000",
                "pod/box/memory.max": "1000",
                "pod/box/memory.current": "700",
                "pod/box/memory.stat": "anon 500\ninactive_file 200",
                "pod/memory.max": "max",
            },
            3,
            500,
        ),
        (
            # A container sees its own group at the root, whatever the host calls it.
            "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "1000",
                "memory/memory.usage_in_bytes": "700",
            },
            1,
            300,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64, 10**9),
    ],
)
def test_a_containers_limits_are_followed(tmp_path, monkeypatch, membership, files, cores, free):
    for name, text in (files | {"self": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
    assert (machine.available_cores(), machine.free_memory()) == (cores, free)
