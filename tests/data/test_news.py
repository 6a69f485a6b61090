import json
import shutil

import pytest
from price_files import QUOTES

from walkcast.data import DataSettings, InputError, load
from walkcast.data.news.model import Model
from walkcast.data.news.scores import score

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "profit", "loss", "up", "down"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A tiny classifier with seeded weights, and its labels in FinBERT's order."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(WORDS),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.5,
        id2label={0: "positive", 1: "negative", 2: "neutral"},
    )
    BertForSequenceClassification(config).save_pretrained(folder)
    BertTokenizer({word: at for at, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def with_news(tmp_path, model):
    def read(text, source=None, **settings):
        (tmp_path / "news.csv").write_text(text)
        chosen = DataSettings(news=tmp_path / "news.csv", news_model=model, **settings)
        return load(source or {"AAA": QUOTES}, chosen)

    return read


def relabelled(model, folder, labels):
    shutil.copytree(model, folder)
    config = json.loads((folder / "config.json").read_text())
    config |= {"id2label": dict(enumerate(labels)), "label2id": None}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.mark.parametrize(
    ("stamp", "settings", "first"),
    [
        ("2024-01-09 15:58-05:00", {"calendar": "XNYS"}, 9),
        ("2024-01-09 16:00-05:00", {"calendar": "XNYS"}, 10),
        ("2024-01-09T21:30:00Z", {"calendar": "XNYS"}, 10),
        ("2024-01-09 09:00-05:00", {"calendar": "XTKS"}, 10),
        ("2024-01-09", {"calendar": "XNYS"}, 10),
        ("2024-01-09 00:00:00-05:00", {"calendar": "XNYS"}, 10),
        ("2024-01-09 00:00:00Z", {"calendar": "XNYS"}, 10),
        ("2024-01-09 09:00", {"calendar": "XNYS"}, 10),
        ("2024-01-09 09:00", {"calendar": "XNYS", "news_zone": "America/New_York"}, 9),
        ("2024-01-09", {"calendar": "XNYS", "news_zone": "America/New_York"}, 10),
        ("2024-01-09", {"calendar": "XTKS"}, 11),
        ("2024-01-09", {}, 10),
        ("2024-01-09 09:00-05:00", {}, 10),
        ("2024-01-09 23:00-05:00", {}, 11),
        ("2024-01-19", {}, 22),
        ("09/01/2024", {"date_format": "%d/%m/%Y"}, 10),
    ],
)
def test_a_headline_counts_from_the_first_close_after_it_was_known(
    with_news, stamp, settings, first
):
    sentiment = with_news(f"date,headline\n{stamp},profit up\n", **settings)[0].frame["sentiment"]
    assert sentiment.notna().all()
    assert list(sentiment.index[sentiment != 0].strftime("%m-%d")) == [f"01-{first:02}"]


def test_the_time_of_day_may_have_its_own_column(with_news):
    text = "Title,Time,Exact_Time\nprofit,1/16/2024,8:12:00\nloss,1/17/2024,17:00:00\n"
    (bars,) = with_news(text, calendar="XNYS", news_zone="America/New_York")
    assert list(bars.dates[bars.frame["sentiment"] != 0].day) == [16, 18]


def test_a_bar_takes_the_mean_of_its_own_symbols_distinct_headlines(with_news, model):
    rows = ["aaa,profit up", "AAA,profit up", '"AAA, BBB",loss', ",down", "CCC,up"]
    text = "date,symbol,headline\n2020-01-01,AAA,up\n" + "".join(
        f"2024-01-09,{row}\n" for row in rows
    )
    first, second = with_news(text, {"AAA": QUOTES, "BBB": QUOTES})
    scores = score(["profit up", "loss", "down"], model)
    assert first.frame["sentiment"].sum() == pytest.approx(sum(scores.values()) / 3)
    assert second.frame["sentiment"].sum() == pytest.approx((scores["loss"] + scores["down"]) / 2)


def test_later_headlines_change_no_earlier_sentiment(with_news, monkeypatch, tmp_path):
    rows = [
        f"{day:%Y-%m-%d},{'profit ' * (at % 7)}{'loss ' * (at % 5)}up\n"
        for at, day in enumerate(QUOTES.index)
    ]
    whole = with_news("date,headline\n" + "".join(rows))[0]
    monkeypatch.setenv("WALKCAST_CACHE", str(tmp_path / "cold"))
    cut = with_news("date,headline\n" + "".join(rows[:10]), end="2024-01-15")[0]
    assert cut.frame["sentiment"].nunique() > 5
    assert cut.frame.equals(whole.until(cut.dates[-1]).frame)


def test_a_headline_is_scored_once(model, monkeypatch):
    first = score(["profit down"], model)
    asked = []
    monkeypatch.setattr(Model, "batches", lambda _, texts: asked.extend(texts) or [])
    assert score(["profit down"], model) == first
    assert asked == []


def test_labels_are_mapped_by_the_models_own_config(model, tmp_path):
    swapped = relabelled(model, tmp_path / "swapped", ["Bearish", "Bullish", "Neutral"])
    assert score(["profit"], swapped)["profit"] == -score(["profit"], model)["profit"] != 0
    with pytest.raises(InputError, match="id2label"):
        score(["profit"], relabelled(model, tmp_path / "bare", ["LABEL_0", "LABEL_1", "LABEL_2"]))


def test_a_missing_or_incomplete_model_folder_is_refused(model, tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        score(["profit"], str(tmp_path / "absent"))
    shutil.copytree(model, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    with pytest.raises(InputError, match="cannot be loaded"):
        score(["profit"], str(tmp_path / "copy"))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("date,author\n2024-01-09,me\n", {}, "columns date, headline"),
        ("date,headline\n", {}, "no headlines"),
        ("date,headline\n2024-01-09,up\nsoon,down\n", {}, "row 3"),
        ("date,headline\n01/02/2024,up\n", {}, "--date-format"),
        ("date,symbol,headline\n2024-01-09,MSFT,up\n", {}, "none for AAA"),
        ("date,headline\n2024-01-09,up\n", {"news_zone": "Mars"}, "--news-zone"),
    ],
)
def test_unusable_news_is_refused(with_news, text, settings, message):
    with pytest.raises(InputError, match=message):
        with_news(text, **settings)
