from .errors import BoundcalcError as BoundcalcError
from .errors import InputError as InputError
from .errors import UndecidedError as UndecidedError
