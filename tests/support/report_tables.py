"""Seeded run tables with a known amount of skill, made without the engine."""

from itertools import product

import numpy as np
import pandas as pd

from walkcast.reports import Tables

VOLATILITY = 0.012
CASH = 100_000.0


def make_tables(
    symbols=("AAA",),
    models=("oracle",),
    horizons=(1,),
    length=500,
    seed=0,
    r2=0.0,
    trend=0.0,
    market=0.0,
    guess=0.1,
    trade=False,
    freq="B",
    **others,
):
    """A run in which `oracle` knows the share `r2` of the next bar's variance.

    Every other model guesses, slowly changing its mind, with `guess` times the volatility.
    `market` is the share of variance, in returns and guesses alike, that all symbols share.
    """
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2014-01-01", periods=length, freq=freq)
    shape = (length, len(symbols))

    def noise():
        common, own = rng.standard_t(6, (length, 1)), rng.standard_t(6, shape)
        return (np.sqrt(market) * common + np.sqrt(1 - market) * own) / np.sqrt(1.5)

    known = np.sqrt(r2) * VOLATILITY * rng.standard_normal(shape)
    returns = trend + np.roll(known, 1, axis=0) + np.sqrt(1 - r2) * VOLATILITY * noise()
    close = 100 * np.exp(np.cumsum(returns, axis=0))
    opening = close * np.exp(-0.7 * returns)

    parts = []
    for horizon in horizons:
        scale = VOLATILITY * np.sqrt(horizon)
        actual = pd.DataFrame(close).shift(-horizon).to_numpy()
        for model in (*models, "naive", "drift"):
            if model in ("naive", "drift"):
                estimate = trend + 0.03 * VOLATILITY * rng.standard_normal()
                expected = np.full(shape, horizon * estimate * (model == "drift"))
            elif model == "oracle" and r2:
                expected = known + horizon * trend
            else:
                slow = pd.DataFrame(noise()).ewm(span=2 * horizon - 1).mean().to_numpy()
                expected = guess * scale * slow * np.sqrt(2 * horizon - 1) + horizon * trend
            trust = 1.0 if model in ("naive", "drift") else 0.5
            forecast = close * np.exp(expected)
            parts.append(
                _long(symbols, model=model, horizon=horizon, origin=dates)
                .assign(target=np.tile(pd.Series(dates).shift(-horizon), len(symbols)))
                .assign(
                    close=close.ravel("F"),
                    forecast=forecast.ravel("F"),
                    raw=(close * np.exp(expected / trust)).ravel("F"),
                    lower=forecast.ravel("F") * np.exp(-1.6 * scale),
                    upper=forecast.ravel("F") * np.exp(1.6 * scale),
                    actual=actual.ravel("F"),
                    trust=trust,
                    volatility=scale,
                    scale=scale,
                    fold=np.tile(dates[np.arange(length) // 63 * 63], len(symbols)),
                )
            )
    forecasts = pd.concat(parts, ignore_index=True)
    prices = _long(symbols, date=dates).assign(open=opening.ravel("F"), close=close.ravel("F"))
    trading = _trade(forecasts, symbols, dates, opening, close) if trade else {}
    return Tables(forecasts, prices, **trading, **others)


def make_explanations(symbols, models, horizons, years=2, trials=24):
    """`importance` and `info` for `make_tables`, with every optional part filled in."""
    rng = np.random.default_rng(0)
    dates = [f"{2014 + year}-01-01" for year in range(years)]
    inputs = ["return", "volume", *(f"close:vmd{mode}" for mode in range(1, 7))]
    importance = pd.MultiIndex.from_product(
        [symbols, models, horizons, pd.to_datetime(dates), inputs],
        names=["symbol", "model", "horizon", "fold", "input"],
    ).to_frame(index=False)
    importance["importance"] = rng.normal(0.05 * (importance["input"] == "return"), 0.01)

    tuning = []
    for symbol, model, date in product(symbols, models, dates):
        sizes = rng.integers(8, 64, trials).tolist()
        tried = [
            {"point": {"units": size}, "scores": [1 + rng.random() / size, size], "generation": 0}
            for size in sizes
        ]
        search = {"symbol": symbol, "model": model, "date": date, "optimizer": "mowoa"}
        search |= {"objectives": ["error", "parameters"], "chosen": tried[0]["point"]}
        tuning.append(search | {"trials": tried, "front": [0, 1]})
    fits = [
        {"symbol": symbol, "model": model, "horizon": horizon, "date": date, "rows": 1008}
        | {"epochs": 12, "routes": {"imf1": "arima", "imf2": "bigru"}}
        for symbol, model, horizon, date in product(symbols, models, horizons, dates)
    ]
    info = {
        "settings": {"interval": 0.9, "strategy": "long-flat", "commission_bp": 1.0},
        "notes": [f"{symbols[0]}: dropped 2 repeated rows."],
        "failures": [f"{symbols[0]}: a fit of {models[0]} failed."],
        "seconds": {"fit": 12.5},
        "model_seconds": {model: 2.0 * step for step, model in enumerate(models, 1)},
        "ladders": [list(models)],
        "tuning": tuning,
        "fits": fits,
    }
    return {"importance": importance, "info": info}


def make_curve(equity, hold=None, exposure=1.0, riskless=0.0, freq="B"):
    """Tables with one given equity curve, of the model `mine`, and one fill."""
    equity = np.asarray(equity, float)
    dates = pd.date_range("2020-01-01", periods=len(equity), freq=freq)
    mine, benchmark = _key("mine", 1, "shrunk"), _key("buy-and-hold", 1, "none")
    curves = [
        _curve(mine, dates, equity, exposure, riskless),
        _curve(benchmark, dates, equity if hold is None else hold, 1.0, riskless),
    ]
    fill = mine | {"filled": dates[1], "size": 10.0, "price": 5.0, "fee": 0.25, "slippage": 0.25}
    return Tables(
        pd.DataFrame(),
        pd.DataFrame(),
        fills=pd.DataFrame([fill]),
        equity=pd.concat(curves, ignore_index=True),
        trades=pd.DataFrame([mine | {"profit": profit} for profit in (6.0, -2.0, 2.0, -2.0)]),
    )


def _key(model, horizon, basis):
    return {"model": model, "horizon": horizon, "basis": basis}


def _long(symbols, **columns):
    *_, (name, dates) = columns.items()
    columns[name] = np.tile(dates, len(symbols))
    return pd.DataFrame({"symbol": pd.Categorical(symbols).repeat(len(dates)), **columns})


def _curve(key, dates, equity, exposure, riskless=0.0):
    return pd.DataFrame(key | {"date": dates, "equity": equity, "exposure": exposure}).assign(
        gross=exposure, interest=0.0, borrow=0.0, riskless=riskless
    )


def _trade(forecasts, symbols, dates, opening, close, cost=2e-4):
    """Long or flat in equal shares, filled at the next open."""
    targets = {}
    for (model, horizon), rows in forecasts.groupby(["model", "horizon"], sort=False):
        up = (rows["forecast"] > rows["close"]).to_numpy().reshape(close.shape, order="F")
        targets[model, horizon, "shrunk"] = targets[model, horizon, "raw"] = up / len(symbols)
        targets["buy-and-hold", horizon, "none"] = np.full(close.shape, 1 / len(symbols))

    tables = {"weights": [], "fills": [], "equity": [], "trades": []}
    for labels, target in targets.items():
        key = _key(*labels)
        held = np.r_[np.zeros((1, len(symbols))), target[:-1]]
        change = np.diff(held, axis=0, prepend=0)
        gap = opening / np.r_[opening[:1], close[:-1]] - 1
        gains = (held - change) * gap * close / opening + held * (close / opening - 1)
        equity = CASH * np.cumprod(1 + (gains - cost * np.abs(change)).sum(axis=1))
        tables["equity"].append(_curve(key, dates, equity, held.sum(axis=1)))
        tables["weights"].append(_long(symbols, **key, date=dates).assign(weight=target.ravel("F")))

        column, bar = np.nonzero(change.T)
        price, value = opening[bar, column], change[bar, column] * equity[bar - 1]
        half = cost / 2 * np.abs(value)
        fills = pd.DataFrame({"symbol": np.array(symbols)[column], **key, "filled": dates[bar]})
        fills = fills.assign(size=value / price, price=price, fee=half, slippage=half)
        tables["fills"].append(fills)

        following = fills.groupby("symbol")[["filled", "price"]].shift(-1)
        leaving = following["price"].fillna(pd.Series(close[-1, column]))
        trades = fills[["symbol", *key, "size"]].assign(
            side="long", opened=fills["filled"], closed=following["filled"], bars=1
        )
        trades = trades.assign(entry=price, exit=leaving, profit=value * (leaving / price - 1))
        tables["trades"].append(trades.assign(**{"return": leaving / price - 1})[value > 0])
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
