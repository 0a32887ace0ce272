"""Reproducible back-translation experiments, with Text Style Transfer Back-Translation."""

import os

# Set before any dependency is imported, and inherited by every process that we start.
os.environ.setdefault("DVC_NO_ANALYTICS", "1")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
