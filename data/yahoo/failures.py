"""Why a fetch failed. Each message is a clause, which a note or an error completes."""


class FetchFailure(Exception):
    pass


class UnknownSymbol(FetchFailure):
    pass


class Outage(FetchFailure):
    """Yahoo answered, but not with this symbol's bars."""


class Unreachable(Outage):
    """No other symbol would fare better just now."""
