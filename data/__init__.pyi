from .bars import Bars as Bars
from .errors import InputError as InputError
from .errors import WalkcastError as WalkcastError
