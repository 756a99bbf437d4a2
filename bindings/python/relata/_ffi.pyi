# The build writes _ffi.py from relata.h.
from typing import Any

ffi: Any
