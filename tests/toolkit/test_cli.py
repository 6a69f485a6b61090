import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from commands import command
from synthetic import make_frame

from walkcast.settings import SECTIONS, Settings

QUICK = ["--model", "linear", "--horizon", "next", "--start", "2020-06-01"]
CONTRACT = {
    "forecasts": "symbol,model,horizon,origin,target,close,forecast,raw,lower,upper,actual",
    "metrics": "symbol,model,horizon,n,rmse,mse,mae,mape,r2,theil_u,direction,coverage,dm_p",
    "weights": "symbol,model,horizon,basis,date,weight",
    "fills": "symbol,model,horizon,basis,decided,filled,size,price,fee",
    "equity": "model,horizon,basis,date,equity",
    "performance": "model,horizon,basis",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_frame(momentum=0.3).to_csv("AAA.csv")


def test_a_backtest_writes_the_run_folder_and_prints_where(capsys):
    done = command(capsys, "backtest", "AAA.csv", *QUICK)
    assert done.code == 0
    report = Path(done.out.splitlines()[-1].removeprefix("Report: "))
    assert report.is_file() and report.parts[0] == "runs"
    for name, columns in CONTRACT.items():
        assert list(pd.read_csv(report.parent / f"{name}.csv"))[: columns.count(",") + 1] == (
            columns.split(",")
        )
    info = json.loads((report.parent / "run.json").read_text())
    assert info["format"] == 1 and info["settings"]["start"] == "2020-06-01"
    assert {"data", "versions", "tuning", "seconds", "notes"} <= info.keys()
    assert "buy-and-hold" in done.out


def test_two_runs_never_share_a_folder(capsys):
    reports = {command(capsys, "evaluate", "AAA.csv", *QUICK).out.split()[-1] for _ in range(2)}
    assert len(reports) == 2


def test_trade_and_report_work_from_the_folder_alone(capsys):
    command(capsys, "backtest", "AAA.csv", *QUICK, "--out", "one")
    Path("AAA.csv").unlink()
    assert command(capsys, "trade", "one", "--strategy", "long-short", "--out", "two").code == 0
    assert pd.read_csv("two/weights.csv")["weight"].min() == -1

    Path("one/report.html").unlink()
    assert command(capsys, "report", "one").code == 0
    assert Path("one/report.html").is_file()
    assert command(capsys, "report", "one", "two", "--out", "both").code == 0
    assert set(pd.read_csv("both/comparison.csv")["run"]) == {"one", "two"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["AAB.csv"], "no such file"),
        (["AAA.csv", "--model", "lsmt"], "Did you mean 'lstm'"),
        (["AAA.csv", "--horizon", "soon"], "next, short, mid, long"),
        (["AAA.csv", "--horizon", "0"], "from 1 to"),
        (["AAA.csv", "--start", "June"], "start cannot be 'June'"),
        (["AAA.csv", "--start", "2030-01-01"], "before the start"),
        (["AAA.csv", "--start", "2020-06-01", "--end", "2020-01-01"], "before the start"),
        (["AAA.csv", "--jobs", "0"], "jobs cannot be"),
        (["AAA.csv", "--effort", "huge"], "'quick', 'standard' or 'thorough'"),
        (["AAA.csv", "--strategy", "long-flot"], "Did you mean 'long-flat'"),
        (["AAA.csv", "--device", "abacus"], "abacus"),
        (["AAA.csv", "--config", "none.toml"], "No such file"),
        (["AAA.csv", "--out", "."], "already holds files"),
        (["AAA.csv", "--out", "AAA.csv/run"], "not a folder"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(capsys, arguments, message):
    done = command(capsys, "backtest", *arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err and done.err.count("\n") == 1
    assert not Path("runs").exists()


def test_a_partly_failed_run_keeps_its_results_and_exits_1(capsys):
    Path("EMPTY.csv").write_text("Date,Close\n")
    done = command(capsys, "evaluate", "AAA.csv", "EMPTY.csv", *QUICK, "--out", "run")
    assert done.code == 1 and "EMPTY" in done.err
    assert set(pd.read_csv("run/metrics.csv")["symbol"]) == {"AAA"}


def test_options_override_the_settings_file(capsys):
    Path("own.toml").write_text('models = ["linear"]\nhorizons = [3]\nseed = 4\nstart = 2020-06-01')
    command(capsys, "evaluate", "AAA.csv", "--config", "own.toml", "--seed", "9", "--out", "run")
    settings = json.loads(Path("run/run.json").read_text())["settings"]
    assert (settings["horizons"], settings["seed"]) == ([3], 9)


def test_an_unknown_key_suggests_the_right_one(capsys):
    Path("own.toml").write_text("comission_bp = 1")
    done = command(capsys, "backtest", "AAA.csv", "--config", "own.toml")
    assert done.code == 2 and "Did you mean 'commission_bp'" in done.err


def test_init_writes_every_setting_at_its_default_and_overwrites_nothing(capsys):
    assert command(capsys, "init").code == 0
    text = Path("walkcast.toml").read_text()
    names = [name for section in SECTIONS.values() for name in section.model_fields]
    assert re.findall(r"^# (\w+) =", text, re.MULTILINE) == names
    assert len(set(names)) == len(names)
    uncommented = "\n".join(re.findall(r"^# (\w+ = .+)$", text, re.MULTILINE))
    assert Settings.of(**tomllib.loads(uncommented)).plain() == Settings.of().plain()
    assert command(capsys, "init").code == 2


def test_decompose_prints_components_that_sum_to_the_close(capsys):
    done = command(capsys, "decompose", "AAA.csv", "--method", "ceemd", "--out", "parts")
    table = pd.read_csv("parts/components.csv", index_col="date")
    assert done.out == Path("parts/components.csv").read_text()
    assert table.drop(columns="close").sum(axis=1).to_numpy() == pytest.approx(table["close"])
    assert Path("parts/report.html").is_file()


def test_the_cache_is_shown_and_cleared(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("WALKCAST_CACHE", str(tmp_path / "cache"))
    command(capsys, "evaluate", "AAA.csv", *QUICK)
    assert "Holding 4 results" in command(capsys, "cache").out
    command(capsys, "cache", "clear")
    assert "Holding 0 results" in command(capsys, "cache").out


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["models"], {"numpy", "pandas"}),
        (["evaluate", "AAA.csv", *QUICK], {"torch", "catboost", "arch", "numba", "backtrader"}),
    ],
)
def test_a_command_imports_only_what_it_uses_and_users_modules_shadow_nothing(arguments, unwanted):
    for name in ("data", "strategies", "reports", "forecasters", "toolkit"):
        Path(f"{name}.py").write_text("raise SystemExit('shadowed')")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "walkcast", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted
