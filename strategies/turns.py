"""The order in which one date's prices become known."""

from typing import NamedTuple

import numpy as np

from walkcast.data.calendars import is_weekly, session_hours
from walkcast.strategies.market import Market

HOURS_A_WEEK = 7 * 24


class Turn(NamedTuple):
    """One moment: the symbols that fill in it, and every symbol's latest known price.

    Market orders fill in a symbol's first turn, and orders for the close in its `closing` one.
    """

    symbols: np.ndarray
    prices: np.ndarray
    closing: bool = False


class Turns:
    """Exchanges take turns by their calendars, and a bar without an open waits for its close."""

    def __init__(self, market: Market) -> None:
        self.market = market
        opens, self._closes = _hours(market)
        fills = np.where(market.no_open, self._closes, opens)
        first = np.min(fills, axis=1, where=market.live, initial=np.inf, keepdims=True)
        self._fills = np.where(market.live, fills, first)
        self._at_once = (self._fills == first).all(axis=1).tolist()
        self._everyone = np.ones(market.shape[1], dtype=bool)

    def on(self, day: int, closing: bool) -> list[Turn]:
        """The day's turns in order, with the `closing` ones if they are wanted."""
        market = self.market
        if self._at_once[day] and not closing:
            return [Turn(self._everyone, market.open[day])]

        fills, closes = self._fills[day], self._closes[day]
        moments = [(hour, False) for hour in set(fills.tolist())]
        if closing:
            moments += [(hour, True) for hour in set(closes.tolist())]

        turns = []
        for hour, at_close in sorted(moments):
            prices = np.where(fills <= hour, market.open[day], market.close[day - 1])
            np.copyto(prices, market.close[day], where=closes <= hour)
            turns.append(Turn((closes if at_close else fills) == hour, prices, at_close))
        return turns


def _hours(market: Market) -> tuple[np.ndarray, np.ndarray]:
    """When each bar opens and closes. One without a calendar does so with the last exchange."""
    calendars = {each.calendar for each in market.bars if each.calendar}
    if len(calendars) < 2:
        return np.broadcast_to(0.0, market.shape), np.broadcast_to(1.0, market.shape)

    hours = np.full((2, *market.shape), np.nan)
    for calendar in calendars:
        listed = np.array([each.calendar == calendar for each in market.bars])
        hours[:, :, listed] = session_hours(calendar, market.dates)[:, :, None]
    hours[1] += HOURS_A_WEEK * np.array([is_weekly(each) for each in market.bars])
    hours[:, ~market.live] = np.nan

    last = np.fmax.reduce(hours, axis=2, keepdims=True)
    last = np.where(np.isnan(last), np.reshape([0.0, 1.0], (2, 1, 1)), last)
    opens, closes = np.where(np.isnan(hours), last, hours)
    return opens, closes
