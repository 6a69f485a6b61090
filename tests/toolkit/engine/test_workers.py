"""Processes, a real Dask cluster on loopback, and what happens when they fail."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from synthetic import make_bars, make_frame

import walkcast
from walkcast.engine.workers import Workers

BARS = [make_bars(symbol, seed=seed, momentum=0.2) for seed, symbol in enumerate(["AAA", "BBB"])]
OPTIONS = {"horizons": 1, "start": "2020-05-15", "cache_gb": 0}


def test_a_failing_model_loses_no_other_result():
    class Fussy:
        def predict(self, bars, horizon):
            if bars["close"].iloc[0] == BARS[0].frame["close"].iloc[0]:
                raise RuntimeError("no thanks")
            return np.zeros(len(bars))

    run = walkcast.evaluate(BARS, models=["linear", Fussy], **OPTIONS)
    (failure,) = run.failures
    assert failure.startswith("AAA: Fussy has no forecasts") and "no thanks" in failure
    pairs = set(zip(run.metrics["symbol"], run.metrics["model"], strict=True))
    assert {("AAA", "linear"), ("BBB", "Fussy")} <= pairs
    assert ("AAA", "Fussy") not in pairs


def test_a_task_that_kills_its_worker_fails_alone():
    class Fatal:
        def fit(self, bars, horizon):
            if bars.index[-1] == pd.Timestamp("2020-07-01"):
                os._exit(1)

        def predict(self, bars, horizon):
            return np.zeros(len(bars))

    run = walkcast.evaluate(BARS[0], models=[Fatal, "linear"], jobs=2, **OPTIONS)
    (failure,) = run.failures
    assert "refit of 2020-07-01: its worker died" in failure
    last = run.forecasts.groupby("model")["origin"].max()
    assert last["Fatal"] == pd.Timestamp("2020-06-30")
    assert last["linear"] == last["naive"]


def test_a_cluster_gives_the_local_forecasts_even_when_a_worker_is_killed(monkeypatch):
    options = OPTIONS | {"models": ["dwt-linear", "catboost"]}
    local = walkcast.backtest(BARS, jobs=1, **options)
    finish, finished = Workers._finish, []

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def kill_midway(self, task, done):
            finished.append(task)
            if len(finished) == 10:
                os.kill(victim, signal.SIGKILL)
            finish(self, task, done)

        monkeypatch.setattr(Workers, "_finish", kill_midway)
        remote = walkcast.backtest(BARS, scheduler=cluster.scheduler_address, **options)
        assert victim not in client.run(os.getpid).values()

    assert not remote.failures
    pd.testing.assert_frame_equal(remote.forecasts, local.forecasts, check_exact=True)
    pd.testing.assert_frame_equal(remote.equity, local.equity, check_exact=True)


SLOW_SCRIPT = """
import pathlib, time, walkcast

class Slow:
    def predict(self, bars, horizon):
        pathlib.Path("busy").touch()
        time.sleep(600)

walkcast.evaluate("AAA.csv", models=[Slow], horizons=1, jobs=2)
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_script_without_a_main_guard_leaves_no_workers(how, tmp_path):
    make_frame().to_csv(tmp_path / "AAA.csv")
    (tmp_path / "script.py").write_text(SLOW_SCRIPT)
    script = subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (tmp_path / "busy").exists():
        assert script.poll() is None
        time.sleep(0.05)

    children = psutil.Process(script.pid).children(recursive=True)
    assert len(children) >= 2
    script.send_signal(how)
    script.wait(30)
    for _ in range(300):
        if not any(map(alive, children)):
            return
        time.sleep(0.1)
    pytest.fail("workers outlived the run")


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
