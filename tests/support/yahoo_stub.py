"""A transport that answers the real yfinance client without a network."""

import json
from urllib.parse import unquote

import pandas as pd
from curl_cffi import requests
from synthetic import make_frame

ZONE = "America/New_York"


class YahooStub:
    """Serves `frame` up to `now`, today's running bar included. `troubles` are served first."""

    def __init__(self, monkeypatch):
        self.frame = make_frame(60, first="2024-07-08").assign(Adjusted=lambda each: each["Close"])
        self.now = pd.Timestamp("2024-08-30 18:00", tz=ZONE)
        self.zone = ZONE
        self.events = {}
        self.troubles = []
        self.spans = []
        self.waits = []
        self.requests = 0
        monkeypatch.setattr(requests.Session, "request", self.request)
        monkeypatch.setattr("walkcast.data.yahoo.client.sleep", self.waits.append)
        monkeypatch.setattr(
            "walkcast.data.yahoo.history.current_time", lambda: self.now.tz_convert("UTC")
        )

    def request(self, method, url, params=None, **_):
        if "/chart/" not in url:
            return reply(url, 404, "{}") if "/quote" in url else reply(url, 200, "crumb")
        self.requests += 1
        if self.troubles:
            trouble = self.troubles.pop(0)
            if isinstance(trouble, Exception):
                raise trouble
            return reply(url, *trouble)
        if unquote(url).endswith("NOPE"):
            return reply(url, *refusal(404, "No data found, symbol may be delisted"))
        return reply(
            url, 200, json.dumps({"chart": {"result": [self.chart(params)], "error": None}})
        )

    def seconds(self, day, hours=9.5):
        return int(
            (pd.Timestamp(day).tz_localize(self.zone) + pd.Timedelta(hours=hours)).timestamp()
        )

    def chart(self, params):
        today = self.now.tz_convert(self.zone).tz_localize(None).normalize()
        frame = self.frame[:today]
        frame = frame[frame.index.map(self.seconds) >= params.get("period1", 0)]
        if "period1" in params:
            self.spans.append(len(frame))

        lists = (
            frame.astype(object)
            .where(frame.notna(), None)
            .rename(columns=str.lower)
            .to_dict("list")
        )
        period = {
            "start": self.seconds(today),
            "end": self.seconds(today, 16),
            "gmtoffset": 0,
            "timezone": "EDT",
        }
        return {
            "meta": {
                "currency": "USD",
                "exchangeName": "NMS",
                "instrumentType": "EQUITY",
                "exchangeTimezoneName": self.zone,
                "validRanges": ["1d", "5d", "max"],
                "currentTradingPeriod": {"regular": period},
            },
            "timestamp": [self.seconds(day) for day in frame.index],
            "events": self.events,
            "indicators": {"adjclose": [{"adjclose": lists.pop("adjusted")}], "quote": [lists]},
        }


def refusal(status, reason):
    return status, json.dumps({"chart": {"result": None, "error": {"description": reason}}})


def reply(url, status, text):
    response = requests.Response()
    response.url, response.status_code, response.content = url, status, text.encode()
    response.ok = status < 400
    return response
