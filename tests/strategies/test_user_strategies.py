import contextlib
import pickle
import subprocess
import sys

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from markets import (
    FREE,
    assert_ledger_agrees,
    assert_trades_explain_the_gain,
    forecast,
    quoted,
    rough_market,
    run,
)
from synthetic import make_bars

from walkcast.data import InputError
from walkcast.strategies import LookAheadError, TradingSettings, prepare, trade

DAYS = pd.bdate_range("2024-01-01", periods=8)
BARS = quoted([100, 101, 102, 103, 104, 105, 106, 107])


def doing(step):
    """A backtrader strategy whose `next` is `step`."""
    return type(bt.Strategy)("Mine", (bt.Strategy,), {"next": step, "__module__": __name__})


def once(step):
    return doing(lambda self: step(self) if len(self) == 1 else None)


def test_a_rule_sees_one_day_and_no_outcome():
    seen = []

    def rule(today):
        seen.append(today)
        return {"AAA": 0.5}

    portfolio = run(BARS, 0.02, strategy=rule)
    assert portfolio.weights["weight"].eq(0.5).all()
    assert [today.attrs["date"] for today in seen] == list(DAYS)
    assert seen[1].loc["AAA", ["close", "expected", "previous"]].tolist() == pytest.approx(
        [101, 0.02, 0.5]
    )
    assert not {"actual", "target"} & set(seen[0].columns)


def test_a_rule_object_starts_afresh_for_each_portfolio():
    class Counting:
        days = 0

        def weights(self, today):
            self.days += 1
            return self.days / 10

    rule = Counting()
    first, second = (run(BARS, 0.0, strategy=rule).weights["weight"].iloc[0] for _ in range(2))
    assert first == second == 0.1


def test_a_rule_that_asks_for_leverage_is_scaled_down_with_a_note():
    portfolio = run(BARS, 0.0, strategy=lambda today: 3)
    assert portfolio.weights["weight"].eq(1).all()
    assert "max_gross" in portfolio.notes[0]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (
            lambda today: today["actual"],
            r"2024-01-01 at test_user_strategies.py, line \d+: KeyError",
        ),
        (lambda today: np.nan, "AAA got no finite number"),
        (lambda today: None, "unusable weights"),
        (lambda today: {"ZZZ": 1}, "'ZZZ' has no forecast"),
        (lambda today: [1, 2], "unusable weights"),
        (doing(lambda self: self.data.actual[0]), r"test_user_strategies.py, line \d+: Attribute"),
        (doing(lambda self: self.broker.set_coc(True)), "come from the settings"),
        (doing(lambda self: self.broker.add_cash(1e6)), "come from the settings"),
        (doing(lambda self: self.buy(size=np.nan)), "no finite size"),
        (doing(lambda self: self.env.runstop()), "stopped the run early"),
    ],
)
def test_a_broken_strategy_is_reported_as_bad_input(strategy, message):
    with pytest.raises(InputError, match=message):
        run(BARS, 0.0, strategy=strategy)


def peek_quietly(self):
    with contextlib.suppress(Exception):
        self.data.close[1]


@pytest.mark.parametrize(
    "peek",
    [
        lambda self: self.data.close[1],
        lambda self: self.data[2],
        lambda self: self.data.expected.get(ago=1, size=2),
        lambda self: len(self.data) < self.data.buflen() and self.data.open[1],
        peek_quietly,
    ],
)
def test_reading_a_future_bar_fails_however_it_is_guarded(peek):
    with pytest.raises(LookAheadError, match="on 2024-01-01 it read AAA's") as caught:
        run(BARS, 0.0, strategy=doing(peek))
    assert pickle.loads(pickle.dumps(caught.value)).date == DAYS[0]


def test_a_timer_that_fires_before_the_broker_is_refused():
    class Early(bt.Strategy):
        def __init__(self):
            self.add_timer(when=bt.timer.SESSION_START, cheat=True)

    with pytest.raises(InputError, match="cheat"):
        run(BARS, 0.0, strategy=Early)


def test_a_feed_shows_nothing_before_it_starts_and_delays_no_other():
    seen = []

    def look(self):
        seen.append((len(self.datas), self.data1.close[0], len(self.data1.close.array)))

    run([quoted([7, 8], "A-LATE", DAYS[6:]), BARS], [0.0, 0.0], strategy=doing(look))
    np.testing.assert_equal(seen, [(1, np.nan, 0)] * 6 + [(2, 7, 1), (2, 8, 2)])


def test_indicators_warm_up_on_the_bars_before_the_first_origin():
    seen = []

    class Averaging(bt.Strategy):
        def __init__(self):
            self.price = bt.ind.SMA(period=3)
            self.view = bt.ind.EMA(self.data.expected, period=3)

        def next(self):
            seen.append((self.price[0], self.view[0]))

    run(BARS, [np.nan] * 6 + [0.02] * 2, strategy=Averaging)
    np.testing.assert_allclose(seen, [(105, 0.01), (106, 0.015)])


def test_an_order_without_a_size_buys_an_equal_share_and_shows_in_the_weights():
    portfolio = run([BARS, quoted([5] * 8, "BBB")], [0.0, 0.0], strategy=once(bt.Strategy.buy))
    assert portfolio.fills["size"].tolist() == [500]
    assert portfolio.weights["weight"].iloc[0] == 0.5


def test_a_fully_invested_strategy_loses_no_order_to_margin():
    def flip(self):
        self.order_target_percent(target=len(self) % 2)

    portfolio = run(make_bars(length=200), 0.0, strategy=doing(flip))
    assert len(portfolio.fills) == 199
    assert not portfolio.notes


@pytest.mark.parametrize("cap", [{"max_gross": 0.5}, {"max_weight": 0.5}])
def test_an_order_beyond_a_cap_is_cut_with_its_bracket(cap):
    strategy = once(
        lambda self: self.buy_bracket(size=5000, price=101, stopprice=90, limitprice=105)
    )
    portfolio = run(BARS, 0.0, strategy=strategy, **cap, **FREE)
    assert portfolio.fills["size"].tolist() == pytest.approx([5e4 / 101, -5e4 / 101])
    assert "cut" in portfolio.notes[0]


def test_an_entry_in_mid_session_takes_no_profit_from_an_earlier_high():
    strategy = once(lambda self: self.buy(size=1, price=100, exectype=bt.Order.Limit))
    bars = quoted([110, (110, 112, 99, 101)])
    assert run(bars, 0.0, strategy=strategy, take_profit=0.05).fills["price"].tolist() == [100]


def test_a_limit_exit_does_not_escape_a_stop_in_the_same_bar():
    def enter(self):
        self.buy(size=1)
        self.sell(size=1, price=110, exectype=bt.Order.Limit)

    bars = quoted([100, 100, (100, 115, 90, 100)])
    fills = run(bars, 0.0, strategy=once(enter), stop_loss=0.05, **FREE).fills
    assert fills["price"].tolist() == [100, 95]


def test_a_limit_order_is_not_matched_against_a_holidays_stale_bar():
    abroad = quoted([(100, 100, 80, 100), 99, 85], "AAA", DAYS[[0, 3, 4]])
    strategy = once(lambda self: self.buy(size=1, price=90, exectype=bt.Order.Limit))
    fills = run([abroad, quoted([5] * 8, "BBB")], [0.0, 0.0], strategy=strategy).fills
    assert fills["filled"].tolist() == [DAYS[4]]


@pytest.mark.parametrize("options", [{}, {"max_volume_share": 1e-4, "trailing_stop": 0.02}])
def test_the_ledger_agrees_on_every_kind_of_order(options):
    rng = np.random.default_rng(0)

    def scatter(self):
        for data in self.datas:
            place = self.buy if rng.random() < 0.5 else self.sell
            kind, price = int(rng.integers(7)), data.close[0] * rng.uniform(0.99, 1.01)
            place(data, rng.uniform(1, 300), price, price, kind, valid=4, trailpercent=0.01)

    bars, forecasts = rough_market(0)
    settings = TradingSettings(
        strategy=doing(scatter), commission_min=3, cash_rate_pct=3, **options
    )
    portfolio = trade(bars, forecasts, 2, "raw", settings)

    assert len(portfolio.fills) > 50
    assert_ledger_agrees(portfolio, bars, settings)
    assert_trades_explain_the_gain(portfolio, settings)


def test_a_backtrader_strategy_reaches_a_process_without_its_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "import backtrader as bt\n"
        "class Double(bt.Indicator):\n"
        "    lines = ('twice',)\n"
        "    params = (('factor', 2),)\n"
        "    def __init__(self):\n"
        "        self.lines.twice = bt.ind.SMA(self.data, period=2) * self.p.factor\n"
        "class Mine(bt.Strategy):\n"
        "    params = (('extra', 3),)\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.double = Double()\n"
        "    def nextstart(self):\n"
        "        self.buy(size=self.double.twice[0] + self.p.extra)\n"
    )
    settings = prepare(TradingSettings(strategy=f"{file}:Mine"))
    assert settings.model_dump(mode="json")["strategy"] == f"{file}:Mine"
    task = pickle.dumps(([BARS], forecast(BARS, 0.0), 1, "raw", settings))
    file.unlink()

    script = (
        "import pickle, sys; from walkcast.strategies import trade;"
        "task = pickle.loads(pickle.dumps(pickle.load(sys.stdin.buffer)));"
        "print(trade(*task).fills['size'].tolist())"
    )
    done = subprocess.run([sys.executable, "-c", script], input=task, capture_output=True)
    assert done.stdout.strip() == b"[204.0]", done.stderr.decode()
