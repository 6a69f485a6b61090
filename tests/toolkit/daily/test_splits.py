import pytest
from desk import DAYS, FRAMES, plugin

from walkcast import InputError

OHLC = ["Open", "High", "Low", "Close"]
FRAME = FRAMES["AAA"]
HELD = int(50_000 / FRAME["Close"][DAYS[0]])


@pytest.fixture(autouse=True)
def begun(desk):
    desk.begin(strategy=plugin(desk.folder / "rule.py", "def Mine(today):\n    return 0.5\n"))


def split(ratio, since=None):
    frame = FRAME.astype(float)
    frame.loc[since:, OHLC] /= ratio
    frame.loc[since:, "Volume"] *= ratio
    return frame


def turn(desk, day, frame):
    desk.close(day)
    desk.write("AAA", frame)


@pytest.mark.parametrize(
    ("ratio", "day", "named"),
    [(4, 1, False), (4, 0, False), (4, 1, True), (0.1, 1, False), (1.05, 1, False)],
    ids=["rewritten", "overnight", "named", "reverse", "slight"],
)
def test_a_split_withholds_the_order_until_the_positions_are_confirmed(desk, ratio, day, named):
    frame = split(ratio, DAYS[day] if named else None)
    turn(desk, day, frame)
    token = f"AAA:{DAYS[day].date()}"
    cron = desk.call(splits=f"{token}={ratio}" if named else None)
    assert not cron.failures
    assert any(f"--new-shares {token}" in note for note in cron.notes)

    for later in (day, 2):
        turn(desk, later, frame)
        found = desk.order(f"AAA,{HELD}")
        assert found.orders["status"].tolist() == ["split", "ok"]
        assert found.orders["action"].tolist() == ["none", "buy"]
        assert found.orders["trade"].isna().tolist() == [True, False]
        assert f"now {HELD * ratio:g}" in found.failures[0]
        assert f"--new-shares {token}" in found.failures[0]

    for confirmed in (token, None):
        found = desk.order(f"AAA,{HELD * ratio}", new_shares=confirmed)
        assert (found.orders["trade"][0], found.failures) == (0, [])


def test_a_confirmation_holds_for_one_split_only(desk):
    token = f"AAA:{DAYS[1].date()}"
    turn(desk, 1, split(2))
    assert not desk.order("AAA,5", new_shares=token).failures
    turn(desk, 2, split(6))
    assert "3-for-1" in desk.order("AAA,5", new_shares=token).failures[0]
    with pytest.raises(InputError, match="SYMBOL:DATE"):
        desk.call(new_shares="AAA")


def test_no_holding_and_an_earlier_day_need_no_confirmation_and_give_none(desk):
    turn(desk, 1, split(4))
    assert desk.order("").orders["action"][0] == "buy"
    assert not desk.order("AAA,5", as_of=DAYS[0].date()).failures
    assert desk.order("AAA,5").failures


def test_a_dividend_and_a_split_taken_back_withhold_nothing(desk):
    turn(desk, 1, FRAME.assign(**FRAME[OHLC] * 0.94))
    assert not desk.order("AAA,5").failures
    turn(desk, 2, FRAME.assign(**FRAME[OHLC] * 0.47))
    assert desk.order("AAA,5").failures
    turn(desk, 3, FRAME.assign(**FRAME[OHLC] * 0.94))
    assert not desk.order("AAA,5").failures
