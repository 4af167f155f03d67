"""Runs first in an installer that was built through Wine, so that it can be tried there. Releases do not have it."""

import ctypes
import sys

if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
    # Wine 8 ends a process that loads NumPy. After an ImportError, recall carries on with keywords.
    sys.modules["numpy"] = None
