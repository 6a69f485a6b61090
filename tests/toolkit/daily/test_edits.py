import pytest
from desk import DAYS, FRAMES, plugin
from sklearn.linear_model import Ridge

from walkcast import InputError
from walkcast.forecasters import Real
from walkcast.forecasters.hybrids.names import Model

RULE = "def Mine(today):\n    return (today['expected'] > THRESHOLD) / len(today)\n"
MODEL = """
class Mine:
    def predict(self, bars, horizon):
        return SHARE * bars["close"].pct_change().fillna(0)
"""
BUYER = """
import backtrader as bt
class Mine(bt.Strategy):
    def next(self):
        for data in self.datas:
            if not self.getposition(data):
                self.order_target_percent(data, 0.2)
"""


def cell(text, **constants):
    """As in a notebook, the code has no source to be read."""
    names = {"__name__": "__main__", **constants}
    exec(text, names)
    return names["Mine"]


@pytest.mark.parametrize("symbols", [("AAA", "BBB"), ("AAA", "BBB", "CCC"), ("AAA",)])
def test_a_rule_edited_in_a_notebook_is_refused_whichever_symbols_come(desk, symbols):
    desk.begin(strategy=cell(RULE, THRESHOLD=0))
    desk.close(1, *symbols)
    files = desk.files()
    with pytest.raises(InputError, match="strategy has changed"):
        desk.call(strategy=cell(RULE, THRESHOLD=-1))
    assert desk.files() == files
    assert DAYS[1] in set(desk.call(strategy=cell(RULE, THRESHOLD=0)).table["origin"])


def test_an_imported_constant_is_guarded_and_an_unrelated_class_is_not(desk):
    text = f"from limits import THRESHOLD\n{RULE}"
    (desk.folder / "limits.py").write_text("THRESHOLD = 0")
    desk.begin(["AAA"], strategy=plugin(desk.folder / "rule.py", text))
    plugin(desk.folder / "rule.py", f"{text}class Other: ...\n")
    assert not desk.call().failures
    (desk.folder / "limits.py").write_text("THRESHOLD = 1")
    with pytest.raises(InputError, match="gave AAA a weight of 1 on 2020-1"):
        desk.call()


@pytest.mark.parametrize("text", [f"THRESHOLD = 0\n{RULE}", BUYER], ids=["rule", "backtrader"])
def test_changing_symbols_and_rates_is_no_edit(desk, text):
    (rates := desk.folder / "rates.csv").write_text("date,rate\n2018-01-01,2\n")
    (desk.prices / "DDD.csv").write_text("<html>")
    desk.begin(strategy=plugin(desk.folder / "rule.py", text), cash_rate_file=rates)
    desk.close(2, "AAA")
    desk.call(partial=True)
    rates.write_text("date,rate\n2018-01-01,2\n2020-12-01,9\n")
    desk.close(3, *FRAMES)
    assert not desk.call().failures
    assert not desk.call(remove="AAA").failures
    assert desk.call(as_of=DAYS[0].date()).table["weight"].notna().all()


def test_a_strategy_mended_after_a_failure_must_still_repeat_its_record(desk):
    desk.begin(["AAA"], strategy=cell(RULE, THRESHOLD=0))
    assert desk.call(strategy=cell(RULE)).failures
    with pytest.raises(InputError, match="strategy has changed"):
        desk.call(strategy=cell(RULE, THRESHOLD=1))


def test_classes_from_a_notebook_continue_their_state(desk):
    desk.begin(["AAA"], models=[cell(MODEL, SHARE=0.1)], strategy=cell(BUYER))
    desk.close(1)
    found = desk.call(models=[cell(MODEL, SHARE=0.1)], strategy=cell(BUYER))
    assert (found.table["status"].item(), found.warnings) == ("ok", [])


def test_an_edited_forecaster_rewrites_nothing_and_is_named_from_then_on(desk):
    old, new = (cell(MODEL, SHARE=share) for share in (0.1, 0.2))
    first = desk.begin(["AAA"], models=[old])
    assert "Mine has changed" in desk.call(models=[new]).warnings[0]
    assert not desk.call(models=[old]).warnings

    desk.close(1)
    assert desk.call(models=[new]).forecasts["raw"][:-1].equals(first.forecasts["raw"])
    found = desk.call(models=[old])
    assert f"up to {DAYS[0].date()}" in found.warnings[0]
    assert "Mine has changed" in found.page.read_text()


def test_a_pooled_learner_is_blamed_for_an_edit_but_not_for_a_newcomer(desk):
    desk.begin(["AAA", "BBB", "CCC"], models=Ridge(2.0), pooled=True)
    for day in (0, 1, 2):
        desk.close(day, *FRAMES)
        assert not desk.call(models=Ridge(2.0)).warnings
    assert "Ridge has changed" in desk.call(models=Ridge(30.0)).warnings[0]


def test_another_space_to_tune_is_refused(desk):
    def tuned(most):
        return [Model(Ridge(), optimizer="gwo", space={"alpha": Real(1, most)})]

    desk.begin(["AAA"], models=tuned(10), effort="quick")
    assert not desk.call(models=tuned(10)).warnings
    with pytest.raises(InputError, match="is tuned over"):
        desk.call(models=tuned(20))
