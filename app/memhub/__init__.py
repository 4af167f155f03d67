"""One shared memory for all the AI tools on your computer."""

import os

# ONNX Runtime reads this as it loads, and otherwise reports to Microsoft. A build's child processes inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"
