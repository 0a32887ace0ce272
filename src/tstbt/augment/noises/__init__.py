"""The kinds of noise, in the order in which they are applied."""

from tstbt.augment.noises import edunov
from tstbt.augment.noises.words import Noise
from tstbt.config.base import unknown_name
from tstbt.errors import SettingsError

NOISES = {
    "delete": Noise(edunov.delete, default=0.1),
    "blank": Noise(edunov.blank, default=0.1),
    "shuffle": Noise(edunov.shuffle, default=3, maximum=1000),
}


def strengths(settings: dict[str, float]) -> dict[str, float]:
    """The noises that are switched on."""
    for name, value in settings.items():
        if name not in NOISES:
            raise SettingsError(f"noise: {unknown_name('key', name, list(NOISES))}")
        if not 0 <= value <= NOISES[name].maximum:
            raise SettingsError(f"noise.{name}: must be between 0 and {NOISES[name].maximum:g}")
    return {name: value for name, noise in NOISES.items() if (value := settings.get(name, noise.default))}
