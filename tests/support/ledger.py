"""An account kept by hand from the fills alone. It shares no code with the trading layer."""

import pandas as pd


def rebuild_equity(
    fills, closes, dates, cash=100_000.0, cash_rate_pct=0.0, borrow_bp=50.0, rates=None
):
    """Equity at the close of each date, for one portfolio's fills.

    `closes` maps each symbol to its closes by date; `rates` is a Series of yearly percent by date.
    """
    by_day = {}
    for fill in fills.itertuples():
        by_day.setdefault(pd.Timestamp(fill.filled), []).append(fill)
    quotes = {symbol: series.to_dict() for symbol, series in closes.items()}

    shares, marks, equity, previous = {}, {}, {}, None
    for date in pd.DatetimeIndex(dates):
        if previous is not None:
            years = (date - previous).days / 365
            percent = cash_rate_pct if rates is None else rates[:previous].iloc[-1]
            borrowed = max(-cash, 0) + sum(-n * marks[s] for s, n in shares.items() if n < 0)
            cash += years * (cash * percent / 100 - borrowed * borrow_bp / 10_000)

        for fill in by_day.pop(date, []):
            cash -= fill.size * fill.price + fill.fee
            shares[fill.symbol] = shares.get(fill.symbol, 0.0) + fill.size

        for symbol, quote in quotes.items():
            marks[symbol] = quote.get(date, marks.get(symbol))
        equity[date] = cash + sum(n * marks[symbol] for symbol, n in shares.items())
        previous = date

    assert not by_day, f"fills on dates outside the equity curve: {list(by_day)}"
    return pd.Series(equity)
