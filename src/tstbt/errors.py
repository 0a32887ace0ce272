"""Failures that the user can mend. The command prints these without a traceback."""


class TstbtError(Exception):
    """Base of every error that tstbt raises on purpose."""


class SettingsError(TstbtError):
    """params.yaml or an option asks for something impossible."""


class DataError(TstbtError):
    """An input file is missing, malformed or misaligned."""


class ModelError(TstbtError):
    """A model cannot be trained or loaded."""


class WeightsUnavailableError(ModelError):
    """Pretrained weights cannot be had or loaded."""


class RunError(TstbtError):
    """A run cannot start or go on: another one holds the lock, a server is down, a job died."""
