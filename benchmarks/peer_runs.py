"""One peer's run as a whole process, in the environment of peers.txt. `peers.py` calls it.

    peer_runs.py PEER START END OUT.csv FILE...

Each trains on 1008 bars, refits every 63, and forecasts from every bar. It writes symbol, horizon,
origin and forecast.
"""

import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

WINDOW, REFIT, LAGS, HORIZON = 1008, 63, 20, 10
TREES = {"iterations": 200, "verbose": False, "allow_writing_files": False, "random_seed": 0}


def read(path, end):
    bars = pd.read_csv(path, index_col=0, parse_dates=True).loc[:end].dropna()
    prices = ["Open", "High", "Low", "Close"]
    bars[prices] = bars[prices].mul(bars["Adj Close"] / bars["Close"], axis=0)
    return bars


def statsforecast(series, windows):
    from statsforecast import StatsForecast
    from statsforecast.models import AutoARIMA

    return StatsForecast([AutoARIMA(alias="y_hat")], freq=1).cross_validation(
        df=series, h=HORIZON, n_windows=windows, step_size=1, input_size=WINDOW, refit=REFIT
    )


def mlforecast(series, windows):
    from catboost import CatBoostRegressor
    from mlforecast import MLForecast

    model = MLForecast({"y_hat": CatBoostRegressor(**TREES)}, freq=1, lags=range(1, LAGS + 1))
    return model.cross_validation(
        df=series, h=HORIZON, n_windows=windows, step_size=1, input_size=WINDOW, refit=REFIT
    )


def neuralforecast(series, windows):
    """Its own cross-validation refits for every window or never, so each quarter is one call."""
    from neuralforecast import NeuralForecast
    from neuralforecast.models import LSTM

    logging.disable(logging.WARNING)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    first = len(series) - HORIZON - windows
    parts = []
    for refit in range(first, first + windows, REFIT):
        count = min(REFIT, first + windows - refit)
        net = LSTM(
            HORIZON, LAGS, encoder_hidden_size=32, decoder_hidden_size=32, max_steps=200,
            alias="y_hat", **quiet,
        )  # fmt: skip
        rows = series.iloc[max(0, refit + 1 - WINDOW) : refit + count + HORIZON]
        parts.append(NeuralForecast([net], freq=1).cross_validation(rows, n_windows=count))
    return pd.concat(parts)


def forecasts_of(peer, bars, start):
    """The peers model log returns in percent, which suits them better than prices."""
    close = bars["Close"]
    returns = np.r_[100 * np.log(close).diff().fillna(0), np.zeros(HORIZON)]
    series = pd.DataFrame({"unique_id": "a", "ds": np.arange(len(returns)), "y": returns})
    found = peer(series, len(close.loc[start:]))
    total = found.groupby("cutoff")["y_hat"].cumsum()
    origin = found["cutoff"].to_numpy()
    return pd.DataFrame(
        {
            "horizon": (found["ds"] - found["cutoff"]).to_numpy(),
            "origin": close.index[origin],
            "forecast": close.to_numpy()[origin] * np.exp(total.to_numpy() / 100),
        }
    ).query("horizon in (1, 10)")


def pybroker(symbols, start):
    import pybroker as broker
    from catboost import CatBoostRegressor

    broker.disable_logging()
    lags = [f"lag{lag}" for lag in range(LAGS)]
    broker.register_columns(*lags, "ahead")
    frames = []
    for symbol, bars in symbols.items():
        returns = np.log(bars["Close"]).diff()
        frame = bars.rename(columns=str.lower).assign(
            symbol=symbol,
            ahead=returns.shift(-1),
            **{name: returns.shift(lag) for lag, name in enumerate(lags)},
        )
        origins = len(frame.loc[start:])
        frames.append(frame.tail(WINDOW + origins).rename_axis("date").reset_index())

    def train(symbol, training, testing):
        training = training.dropna()
        return CatBoostRegressor(**TREES).fit(training[lags], training["ahead"]), lags

    rows = []

    def trade(context):
        expected = context.preds("trees")[-1]
        rows.append((context.symbol, 1, context.dt, context.close[-1] * np.exp(expected)))
        if expected > 0 and not context.long_pos():
            context.buy_shares = context.calc_target_shares(1 / len(symbols))
        elif expected <= 0 and context.long_pos():
            context.sell_all_shares()

    data = pd.concat(frames, ignore_index=True)
    strategy = broker.Strategy(data, data["date"].min(), data["date"].max())
    strategy.add_execution(trade, list(symbols), models=broker.model("trees", train))
    strategy.walkforward(
        windows=-(-origins // REFIT), lookahead=1, train_size=WINDOW / (WINDOW + REFIT)
    )
    return pd.DataFrame(rows, columns=["symbol", "horizon", "origin", "forecast"])


def main():
    warnings.simplefilter("ignore")
    name, start, end, out, *files = sys.argv[1:]
    symbols = {Path(file).stem: read(file, end) for file in files}
    if name == "pybroker":
        table = pybroker(symbols, start)
    else:
        peer = {own.__name__: own for own in (statsforecast, mlforecast, neuralforecast)}[name]
        table = pd.concat(
            forecasts_of(peer, bars, start).assign(symbol=symbol)
            for symbol, bars in symbols.items()
        )
    table.to_csv(out, index=False)


if __name__ == "__main__":
    main()
