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


@pytest.mark.parametrize("side", [1, -1])
def test_stops_are_those_of_the_users_own_position(desk, side):
    found = desk.begin(["AAA"], strategy=fixed(desk, side / 2), stop_loss=0.4, take_profit=0.9)
    replayed, fresh = found.table["stop"].item(), CLOSE["AAA"] * (1 - side * 0.4)
    assert abs(replayed / fresh - 1) > 0.01

    shares = side * int(50_000 / CLOSE["AAA"])
    for held, kept in [(0, 0), (-shares, 0), (shares // 4, shares // 4 / shares), (shares, 1)]:
        order = desk.order(f"AAA,{held}").orders.iloc[0]
        assert order["stop"] == pytest.approx(kept * replayed + (1 - kept) * fresh)
        entry = order["stop"] / (1 - side * 0.4)
        assert order["take_profit"] == pytest.approx(entry * (1 + side * 0.9))


def test_a_new_position_trails_from_the_last_close_and_a_kept_one_from_its_best(desk):
    replayed = desk.begin(strategy=fixed(desk, 0.5), trailing_stop=0.4).table["stop"]
    fresh = [CLOSE["AAA"] * 0.6, CLOSE["BBB"] * 0.6]
    assert replayed.tolist() != pytest.approx(fresh)
    assert desk.order("").orders["stop"].tolist() == pytest.approx(fresh)
    assert desk.order("AAA,1\nBBB,1").orders["stop"].tolist() == pytest.approx(replayed.tolist())


def test_an_equity_far_below_the_positions_is_refused_unless_they_are_borrowed(desk):
    desk.begin(["AAA"], strategy=fixed(desk, 1))
    held, worth = "AAA,100", 100 * CLOSE["AAA"]
    with pytest.raises(InputError, match="cash plus the positions"):
        desk.order(held, worth / 2)
    assert desk.order(held, worth / 2, borrowed=True).orders["trade"].item() == -50
    assert "--equity is only" in desk.order(held, worth / 1.1).warnings[0]
    assert not desk.order(held, worth).warnings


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
