import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from desk import DAYS, FRAMES, SETTINGS, assert_as_backtest, plugin

import walkcast
from walkcast import InputError, WalkcastError
from walkcast.daily import state

FORMAT_1 = Path(__file__).parent / "format-1"
RULE = "def Mine(today):\n    return 0.25\n"


def test_a_second_call_on_the_same_day_touches_no_file(desk):
    desk.begin(models="gwo-arima", effort="quick")
    desk.close(2)
    first, files = desk.call(), desk.files()
    pd.testing.assert_frame_equal(desk.call().table, first.table)
    assert desk.files() == files


@pytest.mark.parametrize("begun", [False, True])
def test_a_full_disk_at_any_write_loses_nothing(desk, monkeypatch, begun):
    desk.write("AAA")
    if begun:
        desk.begin(["AAA"])
    desk.state.mkdir(exist_ok=True)
    before = shutil.copytree(desk.state, desk.folder / "before")
    desk.close(2)
    options = {"sources": desk.prices, "basis": "raw", **SETTINGS}
    expected, names = desk.call(**options), desk.files().keys()

    for full_at in range(6):
        shutil.rmtree(desk.state)
        shutil.copytree(before, desk.state)
        writes, write = count(), state.write_atomically

        def failing(path, content, writes=writes, write=write, full_at=full_at):
            if next(writes) == full_at:
                (desk.state / ".0123.partial").write_bytes(content[:9])
                raise OSError(errno.ENOSPC, "No space left on device")
            write(path, content)

        with monkeypatch.context() as patch, pytest.raises(WalkcastError, match="No space"):
            patch.setattr(state, "write_atomically", failing)
            desk.call(**options)
        pd.testing.assert_frame_equal(desk.call(**options).journal, expected.journal)
        assert desk.files().keys() == names


def test_two_calls_at_once_issue_each_signal_once(desk):
    desk.begin()
    desk.close(1)
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(desk.call) for _ in range(2)]
    assert [len(call.result().journal) for call in calls] == [4, 4]


def test_contradicting_settings_are_refused_by_name(desk):
    desk.begin(["AAA"])
    files = desk.files()
    for given, message in [
        ({"seed": 3}, "seed is 0, not 3"),
        ({"models": "arima"}, "models is linear, not arima"),
        ({"basis": "shrunk"}, "basis is raw, not shrunk"),
        ({"start": "2020-01-02"}, "start is 2020-11-02, not 2020-01-02"),
        ({"end": "2020-12-01"}, "--as-of"),
        ({"as_of": "2031-01-01"}, "has not come"),
        ({"as_of": "2020-01-02"}, "starts on"),
        ({"splits": "soon"}, "DATE=RATIO"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.call(**given)
    desk.call(models="LINEAR", horizons="next", jobs=1)
    assert desk.files() == files


def test_a_later_unadjusted_split_can_be_settled_and_stays_settled(desk):
    desk.begin(["AAA"])
    raw = FRAMES["AAA"].copy()
    raw.loc[DAYS[1] :, ["Open", "High", "Low", "Close"]] /= 4
    raw.loc[DAYS[1] :, "Volume"] *= 4
    desk.day = 1
    desk.write("AAA", raw)
    assert "--split" in desk.call().failures[0]
    assert not desk.call(splits=f"{DAYS[1].date()}=4").failures

    desk.close(2, "BBB")
    desk.write("AAA", raw)
    assert_as_backtest(desk.call().table, desk.backtest())
    assert not desk.call(desk.prices / "BBB.csv").failures


def test_relative_paths_work_from_another_folder(desk, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(desk.folder)
    plugin(desk.folder / "rule.py", RULE)
    (desk.folder / "run.toml").write_text('strategy = "rule.py:Mine"')
    desk.write("AAA")
    desk.call("prices/AAA.csv", config="run.toml", **SETTINGS)

    monkeypatch.chdir(tmp_path_factory.mktemp("cron"))
    desk.close(1)
    assert desk.call().table["weight"].item() == 0.25
    assert not desk.call("prices/AAA.csv", config="run.toml").failures


def test_python_objects_must_be_passed_again(desk):
    from sklearn.linear_model import Ridge

    frames = {"AAA": FRAMES["AAA"]}
    desk.call(frames, **SETTINGS | {"models": Ridge(2.0)})
    desk.day = 1
    assert desk.call(frames, models=Ridge(2.0)).table["origin"].item() == DAYS[1]
    for given, message in [
        ({"models": Ridge(2.0)}, "DataFrames again"),
        ({"sources": frames}, "Pass them again"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.call(**given)


def test_a_mistyped_state_is_named_and_not_created(desk):
    with pytest.raises(InputError, match="There is no state in"):
        desk.call()
    assert not desk.state.exists()


def test_a_folder_of_other_files_is_left_alone(desk):
    desk.write("AAA")
    with pytest.raises(InputError, match="new or empty"):
        walkcast.signals(desk.prices, desk.prices)
    assert [path.name for path in desk.prices.iterdir()] == ["AAA.csv"]


def test_damage_is_refused_and_an_edited_copy_is_restored(desk):
    desk.begin(["AAA"])
    journal = (desk.state / "journal.csv").read_bytes()
    (desk.state / "journal.csv").write_text("saved by a spreadsheet")
    desk.call()
    assert (desk.state / "journal.csv").read_bytes() == journal

    next(desk.state.glob("tables/bars-*")).write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        desk.call()
    (desk.state / "state.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer"):
        desk.call()


def test_a_state_of_format_1_opens_and_continues(desk):
    shutil.copytree(FORMAT_1, desk.state)
    stored = pd.read_parquet(next(FORMAT_1.glob("tables/journal-*")))
    desk.day = 1
    found = desk.call({"AAA": FRAMES["AAA"].loc["2019-01-01":]})

    assert found.table["status"].item() == "ok"
    pd.testing.assert_frame_equal(found.journal[:1][stored.columns], stored)
    assert found.forecasts["raw"].iloc[-2] == pytest.approx(stored["raw"].item(), rel=1e-12)


def test_a_mistyped_path_is_no_yahoo_symbol(desk):
    with pytest.raises(InputError, match="no such file"):
        desk.call(Path("GOOG"), offline=True)
