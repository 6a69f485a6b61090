import pytest
from desk import DAYS, FRAMES, assert_as_backtest, plugin, statuses

from walkcast.forecasters.hybrids.hybrid import Hybrid

RISING = """
class Mine:
    def predict(self, bars, horizon):
        return [0.01] * len(bars)
"""


@pytest.fixture
def rising(tmp_path):
    return plugin(tmp_path / "rising.py", RISING)


def break_file(desk):
    (desk.prices / "BBB.csv").write_text("<html>Too many requests</html>")


SPOILERS = {
    "late": (lambda desk: desk.write("BBB", FRAMES["BBB"].loc[: DAYS[0]]), "stale"),
    "shorter": (lambda desk: desk.write("BBB", FRAMES["BBB"].loc[:"2020-06-01"]), "stale"),
    "unreadable": (break_file, "failed"),
    "deleted": (lambda desk: (desk.prices / "BBB.csv").unlink(), "failed"),
    "another instrument": (lambda desk: desk.write("BBB", FRAMES["CCC"]), "failed"),
    "no overlap": (lambda desk: desk.write("BBB", FRAMES["BBB"].loc[DAYS[1] :]), "failed"),
}


@pytest.mark.parametrize(("spoil", "status"), SPOILERS.values(), ids=SPOILERS)
def test_a_missing_symbol_gets_no_order_moves_no_other_and_catches_up(desk, rising, spoil, status):
    desk.begin(models=rising)
    desk.close(2)
    spoil(desk)
    found = desk.order("BBB,100")

    assert statuses(found) == {"AAA": "ok", "BBB": status}
    assert found.table["weight"].fillna(-1).tolist() == [0.5, -1]
    assert found.orders["action"].tolist() == ["buy", "none"]
    assert found.orders["trade"].isna().tolist() == [False, True]
    assert found.failures[0].startswith("BBB")

    desk.close(3, "AAA", "BBB")
    found = desk.call()
    assert not found.failures
    kinds = found.journal.query("symbol == 'BBB'")["kind"].tolist()
    assert kinds == ["live", "back-filled", "back-filled", "live"]


def test_the_only_source_failing_still_gives_a_status(desk):
    desk.begin(["BBB"])
    desk.close(1)
    break_file(desk)
    assert statuses(desk.call()) == {"BBB": "failed"}
    assert "No signal is valid" in (desk.state / "signals.html").read_text()


def test_a_symbol_unreadable_from_the_first_call_keeps_its_share(desk, rising):
    break_file(desk)
    assert desk.begin(["AAA"], models=rising).table["weight"][0] == 0.5


def test_an_unreadable_newcomer_takes_no_share(desk, rising):
    desk.begin(["AAA"], models=rising)
    break_file(desk)
    found = desk.call()
    assert statuses(found) == {"AAA": "ok", "BBB": "failed"}
    assert found.table["weight"][0] == 1


def test_a_failed_fit_never_sells_and_fails_the_ensemble_too(desk, monkeypatch):
    desk.begin(models=["linear", "arima", "ensemble"], seed=7, strategy="long-short", band=0)
    desk.close(5)
    fit = Hybrid.fit

    def failing(model, samples, *rest):
        if (model.name, samples[0].history.symbol) == ("linear", "BBB"):
            raise MemoryError
        return fit(model, samples, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Hybrid, "fit", failing)
        table = desk.call().table
    failed = table[table["status"] == "failed"]
    assert failed[["symbol", "model", "action"]].to_numpy().tolist() == [
        ["BBB", "linear", "none"],
        ["BBB", "ensemble", "none"],
    ]
    run = desk.backtest()
    assert_as_backtest(table.drop(failed.index).reset_index(), run)
    assert_as_backtest(desk.call().journal, run)


def test_a_ranking_waits_for_every_symbol_unless_told(desk):
    desk.begin(["AAA", "BBB", "CCC"], strategy="top-k", top_k=1)
    desk.close(1, "AAA", "BBB")
    found = desk.call()
    assert statuses(found) == {"AAA": "waiting", "BBB": "waiting", "CCC": "stale"}
    assert set(found.table["action"]) == {"none"}
    assert statuses(desk.call(partial=True))["AAA"] == "ok"


def test_a_strategy_that_raises_gives_no_order(desk, tmp_path):
    text = f"""
def Mine(today):
    assert str(today.attrs["date"]) < "{DAYS[1]}"
    return 0.5
"""
    desk.begin(strategy=plugin(tmp_path / "rule.py", text))
    desk.close(1)
    found = desk.order("AAA,10")
    assert set(found.orders["status"]) == {"failed"}
    assert set(found.orders["action"]) == {"none"}


def test_a_short_history_gets_no_order_and_is_no_failure(desk):
    desk.write("BBB", FRAMES["BBB"].loc["2020-10-01":])
    found = desk.begin(["AAA"])
    assert statuses(found) == {"AAA": "ok", "BBB": "too short"}
    assert not found.failures


def test_a_symbol_that_leaves_the_universe_is_sold(desk, rising, tmp_path):
    members = tmp_path / "members.csv"
    members.write_text(f"symbol,from,to\nAAA,2018-01-01,\nBBB,2018-01-01,{DAYS[0].date()}\n")
    desk.begin(models=rising, membership=members)
    desk.close(1)
    orders = desk.order("BBB,7").orders
    assert orders.loc[1, ["status", "action", "trade"]].tolist() == ["not a member", "sell", -7]


def test_an_exchange_holiday_is_not_stale_and_no_session(desk):
    for symbol in ("AAA", "BBB"):
        desk.day = 3
        desk.write(symbol)
    desk.day = 4
    found = desk.begin([], calendar="XNYS")
    assert set(found.table["status"]) == {"ok"}
    assert set(found.table["session"]) == {DAYS[5]}
