from .catalogue import STRATEGIES as STRATEGIES
from .feeds import LookAheadError as LookAheadError
from .loading import prepare as prepare
from .loading import traded_horizons as traded_horizons
from .portfolio import Portfolio as Portfolio
from .settings import TradingSettings as TradingSettings
from .trading import hold as hold
from .trading import trade as trade
