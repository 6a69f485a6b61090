"""A sentiment model's accuracy on labelled sentences, and what its scores do to forecasts.

python benchmarks/news.py accuracy Sentences_AllAgree.txt --model NAME
python benchmarks/news.py effect AAPL.csv headlines.csv --model NAME --start DATE --end DATE
"""

from pathlib import Path

import click
import pandas as pd

import walkcast
from walkcast.data import DataSettings
from walkcast.data.news.model import Model
from walkcast.data.news.scores import score

model_option = click.option("--model", default=DataSettings().news_model, show_default=True)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("phrase_bank", type=click.Path(exists=True, path_type=Path))
@model_option
def accuracy(phrase_bank, model):
    """Score the Financial PhraseBank, whose lines are `sentence@label`."""
    lines = phrase_bank.read_text("latin-1").split("\n")
    bank = pd.DataFrame([line.rsplit("@", 1) for line in lines if line], columns=["text", "label"])
    scores = bank["text"].map(score(bank["text"], model))

    sign = scores.gt(0).map({True: "positive", False: "negative"})
    has_neutral = 0 in Model.named(model).polarity
    guess = sign.where(scores.abs() > 0.5, "neutral") if has_neutral else sign
    polar = bank["label"] != "neutral"

    print(pd.crosstab(bank["label"], guess.rename("scored")), end="\n\n")
    for name, labels, guesses in [
        ("all", bank["label"], guess),
        ("positive or negative", bank["label"][polar], sign[polar]),
    ]:
        print(
            f"{name}: {(labels == guesses).mean():.1%} of {len(labels):,} right; "
            f"the commonest label alone gets {labels.value_counts(normalize=True).max():.1%}"
        )


@main.command()
@click.argument("prices")
@click.argument("headlines")
@model_option
@click.option("--start", required=True)
@click.option("--end", required=True)
@click.option("--calendar", default="XNYS", show_default=True)
@click.option("--seeds", default=3, show_default=True)
def effect(prices, headlines, model, start, end, calendar, seeds):
    """Forecast the next close with dwt-dnn, without and with the headlines."""
    rows = []
    for seed in range(seeds):
        for name, news in {"without": {}, "with": {"news": headlines, "news_model": model}}.items():
            settings = {"start": start, "end": end, "calendar": calendar, "seed": seed, **news}
            run = walkcast.evaluate(prices, models=["dwt-dnn"], horizons=[1], jobs=1, **settings)
            metrics = run.metrics.query("model == 'dwt-dnn'").iloc[0]
            known = run.forecasts.query("model == 'dwt-dnn'").dropna(subset="actual")
            error = known[["raw", "close"]].sub(known["actual"], axis=0).pow(2).mean() ** 0.5
            figures = metrics[["n", "rmse", "theil_u", "direction", "dm_p"]].to_dict()
            rows.append(
                {"news": name, "seed": seed, **figures, "raw_u": error["raw"] / error["close"]}
            )

    table = pd.DataFrame(rows)
    print(table.round(4).to_string(index=False), end="\n\n")
    print(table.drop(columns="seed").groupby("news").mean().round(4).to_string())


if __name__ == "__main__":
    main()
