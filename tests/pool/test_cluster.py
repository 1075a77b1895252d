import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from activelearn import ActiveLearnError, RunStopped
from activelearn.pool import cluster, connect

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_starts_empty_and_loses_a_worker(quick, hangs, until, tmp_path):
    def oracle(x):
        (tmp_path / f"call-{os.getpid()}").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.02)
        return x > 0.5

    def begun():
        return len(list(tmp_path.glob("call-*")))

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        ThreadPoolExecutor(1) as thread,
        distributed.LocalCluster(n_workers=0, **options) as scheduler,
        connect(scheduler.scheduler_address) as client,
    ):
        study = quick(6)
        run = thread.submit(study.run, oracle, executor=client)
        until(lambda: study.trials)
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            until(lambda: begun() == 2)
            workers[0].kill()
            (tmp_path / "go").touch()
            assert run.result(120).done == 6
            assert begun() == 7
            assert [t.label for t in study.trials] == [t.params["x"] > 0.5 for t in study.trials]

            quick(7).run(hangs.oracle(), executor=client, timeout=1)
            quick(8).run(lambda x: os._exit(3), executor=client)
            assert "timed out" in study.trials[6].error and "status 3" in study.trials[7].error
            assert (len(hangs.pids()), hangs.survivors()) == (2, [])

            run = thread.submit(quick(9).run, hangs.oracle(), executor=client)
            until(lambda: len(hangs.pids()) == 4)
            client.close()
            with pytest.raises(RunStopped, match="takes no more calls"):
                run.result(60)
            until(lambda: not hangs.survivors())
            assert study.trials[8].state == "pending"
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_nanny_does_not_hold_a_call_to_one_thread(quick, tmp_path):
    names = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
    env = {name: value for name, value in os.environ.items() if name not in names}
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        distributed.LocalCluster(n_workers=0, **options) as scheduler,
        connect(scheduler.scheduler_address) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        with subprocess.Popen(command, env=env | {"MKL_NUM_THREADS": "1"}) as nanny:
            try:
                study = quick(1)
                study.run(lambda x: str([*map(os.getenv, names)]), executor=client)
            finally:
                nanny.terminate()
    assert study.trials[0].label == str([None, "1", None])  # the user's own stays


def test_connecting_says_what_is_wrong(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ActiveLearnError, match=f"answers at {address}"), connect(address):
            pass
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ActiveLearnError, match=r"activelearn\[cluster\]"), connect(address):
            pass
