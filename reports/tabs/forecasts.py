"""The forecasts beside what happened."""

import numpy as np
import pandas as pd

from walkcast.reports import thinning
from walkcast.reports.assessment import Assessment
from walkcast.reports.charts import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Chart,
    Figure,
    axis,
    bars,
    level,
    line,
    points,
)
from walkcast.reports.page import Block, Tab, Table
from walkcast.reports.tables import FORECASTER, Tables, contenders, split

BY = tuple(FORECASTER)
BAND_POINTS = 180_000
SAVED_POINTS = 50_000
SCATTER_POINTS = 25_000
MOST_DOTS = 2000


def forecasts_tab(tables: Tables, assessment: Assessment, symbols: list[str]) -> Tab:
    extras = assessment.extras
    keys = list(contenders(extras["skill"])[FORECASTER].itertuples(index=False, name=None))
    blocks: list[Block] = [
        _error_by_horizon(extras["skill"]),
        _saved(assessment),
        _bands(tables, assessment, keys, symbols),
        _scatter(tables, assessment, keys),
    ]
    quantiles = extras.get("quantiles", pd.DataFrame({"across": []}))
    if len(over_time := quantiles[quantiles["across"] == "time"]):
        caption = (
            "Each symbol's forecasts, sorted with hindsight into fifths, and the mean return that "
            "followed. Useful forecasts rise from left to right."
        )
        blocks.append(_quantiles("Realised return by forecast quantile", over_time, caption))
    if "rank_ic" in extras:
        caption = (
            "The rank correlation of forecast and realised return across the symbols of a date "
            "and exchange, averaged. Only the part from the next open can be traded. The t-values "
            "allow for overlap, but not for the number of rows."
        )
        blocks.append(Table("Ranking the symbols", extras["rank_ic"], caption=caption, wide=False))
    if len(across := quantiles[quantiles["across"] == "symbols"]):
        caption = "Each exchange's symbols in fifths by forecast, and their return above its mean."
        blocks.append(_quantiles("Return by rank among symbols", across, caption))
    return Tab("Forecasts", blocks)


def _error_by_horizon(skill: pd.DataFrame) -> Chart:
    horizons, colours = sorted(set(skill["horizon"].tolist())), {"drift": GREY}
    traces = [
        line(model, rows["horizon"], rows["theil_u"], colours.get(model), mode="lines+markers")
        for model, rows in skill.groupby("model", sort=False)
        if model != "naive"
    ]
    layout = {
        "xaxis": axis("Bars ahead", type="log", tickvals=horizons),
        "yaxis": axis("Theil's U", ".4~f"),
        "shapes": level(1),
    }
    caption = (
        "Below the dotted line, the error is smaller than no change's. At long horizons a "
        "trend or a few lucky outcomes can do that, so go by the verdict."
    )
    return Chart("Error against horizon", Figure(traces, layout), caption)


def _saved(assessment: Assessment) -> Chart:
    dates, skill = assessment.forecasts.grid.dates, assessment.extras["skill"]
    most = thinning.allowance(SAVED_POINTS, len(assessment.saved))
    kept = thinning.every_nth(len(dates), most)
    curves = {
        key: pd.Series(saved).cumsum().to_numpy()[kept] for key, saved in assessment.saved.items()
    }
    figures = {}
    for model, horizon in skill[FORECASTER].itertuples(index=False):
        drawn = {"drift": GREY, model: BLUE}
        figures[model, horizon] = Figure(
            [
                line(name, dates[kept], curves[name, horizon], colour, connectgaps=True)
                for name, colour in drawn.items()
                if (name, horizon) in curves
            ],
            {"yaxis": axis("Scaled squared error saved", ".2~f"), "hovermode": "x unified"},
        )
    return Chart(
        "Cumulative error against no change",
        figures,
        "The line climbs while the model beats no change. Skill climbs steadily; luck jumps."
        + thinning.spacing_note(len(dates), most),
        BY,
    )


def _bands(
    tables: Tables, assessment: Assessment, keys: list[tuple[str, int]], symbols: list[str]
) -> Chart:
    book = assessment.forecasts
    most = thinning.allowance(BAND_POINTS, len(keys) * len(symbols))
    edge = {"line": {"width": 0}, "legendgroup": "band"}
    shade = {"fill": "tonexty", "fillcolor": "rgba(37,99,201,0.14)"}
    figures, longest = {}, 0
    for key in keys:
        cells = book.grid.cells(book.rows[key])
        cells = cells.where((cells.columns < len(symbols)) & pd.notna(cells.take("actual")))
        columns = [cells.take(name) for name in ("target", "lower", "upper", "forecast", "actual")]
        for number, symbol in enumerate(symbols):
            rows = np.flatnonzero(cells.columns == number)
            if not len(rows):
                continue
            longest = max(longest, len(rows))
            rows = rows[np.argsort(cells.lines[rows])][-most:]
            target, lower, upper, forecast, actual = (values[rows] for values in columns)
            figures[*key, symbol] = Figure(
                [
                    line("Lower end", target, lower, BLUE, showlegend=False, **edge),
                    line(f"{tables.interval:.0%} interval", target, upper, BLUE, **edge, **shade),
                    line("Forecast", target, forecast, BLUE),
                    line("Actual", target, actual, INK, line={"width": 1.2}),
                ],
                {"hovermode": "x unified", "height": 380},
            )

    caption = (
        "Each forecast is drawn at the date it was for. A line that trails the price closely "
        "proves nothing: no change does the same."
    )
    if longest > most:
        caption += f" Only the last {most:,} are drawn: forecasts.csv has them all."
    caption += thinning.symbols_note(symbols, len(book.grid.symbols), "forecasts.csv")
    return Chart("Forecasts and their intervals", figures, caption, (*BY, "symbol"), wide=True)


def _scatter(tables: Tables, assessment: Assessment, keys: list[tuple[str, int]]) -> Chart:
    most = min(thinning.allowance(SCATTER_POINTS, len(keys)), MOST_DOTS)
    close, forecast, actual = (
        tables.forecasts[name].to_numpy() for name in ("close", "forecast", "actual")
    )
    layout = {"xaxis": axis("Forecast", "+.3~%"), "yaxis": axis("Realised", "+.1~%")}
    figures, caption = {}, "Returns, all symbols together. Skill tilts the cloud up to the right."
    sampled = ""
    for key in keys:
        rows = assessment.forecasts.rows[key]
        rows = rows[~np.isnan(actual[rows])]
        if len(rows) > most:
            rows = np.random.default_rng(0).choice(rows, most, replace=False)
            sampled = f" A random {most:,} are drawn."
        x, y = forecast[rows] / close[rows] - 1, actual[rows] / close[rows] - 1
        dots = points("Forecasts", x, y, BLUE, marker={"size": 5, "opacity": 0.4})
        figures[key] = Figure([dots], layout)
    return Chart("Forecast against realised", figures, caption + sampled, BY)


def _quantiles(title: str, quantiles: pd.DataFrame, caption: str) -> Chart:
    layout = {
        "xaxis": axis("Forecast, lowest to highest", dtick=1),
        "yaxis": axis("Mean return", "+.3~%"),
    }
    figures = {
        key: Figure(
            [
                bars("From the close", rows["quantile"], rows["return_from_close"]),
                bars("From the next open", rows["quantile"], rows["return_from_open"], ORANGE),
            ],
            layout,
        )
        for key, rows in split(quantiles, FORECASTER)
    }
    return Chart(title, figures, caption, BY)
