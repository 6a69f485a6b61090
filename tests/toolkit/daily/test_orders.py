import pytest
from desk import DAYS, FRAMES, plugin

from walkcast import InputError
from walkcast.daily.state import Terms
from walkcast.daily.terms import agree

CLOSE = {symbol: frame["Close"][DAYS[0]] for symbol, frame in FRAMES.items()}


def fixed(desk, weights):
    return plugin(desk.folder / "rule.py", f"def Mine(today):\n    return {weights}\n")


def test_orders_are_whole_shares_at_quoted_prices_with_stops(desk):
    desk.write("AAA", FRAMES["AAA"].assign(**{"Adj Close": FRAMES["AAA"]["Close"] / 2}))
    strategy = fixed(desk, {"AAA": 0.5, "BBB": -0.25})
    desk.begin(["BBB", "CCC"], strategy=strategy, trailing_stop=0.6, start=DAYS[0].date())
    found = desk.order("aaa,10\nAAA,5\nCCC,2.5\nZZZ,9")
    orders = found.orders.set_index("symbol")

    long, short = int(50_000 / CLOSE["AAA"]), int(-25_000 / CLOSE["BBB"])
    assert orders["held"].tolist() == [15, 0, 2.5, 9]
    assert orders["target"].tolist()[:3] == [long, short, 0]
    assert orders["trade"].tolist()[:3] == [long - 15, short, -2.5]
    assert orders["action"].tolist() == ["buy", "sell", "sell", "none"]
    assert orders["stop"].tolist()[:2] == pytest.approx([CLOSE["AAA"] * 0.4, CLOSE["BBB"] * 1.6])
    assert orders["session"]["AAA"] == DAYS[1]
    assert "ZZZ" in found.warnings[0]


def test_a_position_near_its_target_is_left_alone(desk):
    desk.begin(["AAA"], strategy=fixed(desk, 0.5))
    assert desk.order(f"AAA,{int(48_000 / CLOSE['AAA'])}").orders["trade"].item() == 0


def test_purchases_leave_room_for_a_position_that_cannot_be_traded(desk):
    desk.begin(strategy=fixed(desk, 0.5))
    desk.close(1, "AAA")
    found = desk.order(f"BBB,{80_000 / CLOSE['BBB']}", partial=True)
    assert found.orders["trade"][0] == int(20_000 / FRAMES["AAA"]["Close"][DAYS[1]])
    assert "cut to 40%" in found.warnings[0]


def test_a_position_without_a_number_is_refused(desk):
    desk.begin(["AAA"])
    with pytest.raises(InputError, match="row 3"):
        desk.order("AAA,1\nBBB,")
    with pytest.raises(InputError, match="--positions"):
        desk.call(equity=1000)


@pytest.mark.parametrize(
    ("given", "followed"),
    [
        ({}, ("ensemble", 10)),
        ({"models": ["linear", "arima"]}, ("ensemble", 10)),
        ({"models": "linear", "horizons": "mid"}, ("linear", 100)),
        ({"order_model": "DWT-DNN", "order_horizon": "next"}, ("dwt-dnn", 1)),
    ],
)
def test_orders_follow_the_named_model_or_the_ensemble_at_short(given, followed):
    plan = agree(Terms("."), given)
    assert plan.followed() == followed
    assert followed[0] in plan.lineup.names


def test_orders_ask_for_a_horizon_when_short_is_not_among_several():
    with pytest.raises(InputError, match="--order-horizon"):
        agree(Terms("."), {"horizons": [1, 100]}).followed()
