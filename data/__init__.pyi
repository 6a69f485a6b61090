from .bars import Bars as Bars
from .errors import InputError as InputError
from .errors import WalkcastError as WalkcastError
from .settings import DataSettings as DataSettings
from .sources import gather as gather
from .sources import load as load
from .tables.table import Table as Table
from .tables.table import read_table as read_table
