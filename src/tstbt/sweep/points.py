"""A point is a value for each swept setting. Applied to the system's spec, it gives the spec of a trial."""

from typing import Any

from tstbt.config.analysis import Range, Space
from tstbt.config.base import unknown_name
from tstbt.config.method import Mix, Training
from tstbt.config.params import validated
from tstbt.config.specs import BT_LABEL, FT_LABEL, TrainSpec
from tstbt.errors import SettingsError

Point = dict[str, Any]
DROPOUT, RATIO = "training.dropout", "mix.ratio"
RATIO_LABELS = {RATIO: BT_LABEL, "mix.ft_ratio": FT_LABEL}


def _section(point: Point, name: str) -> dict[str, Any]:
    return {key.removeprefix(f"{name}."): value for key, value in point.items() if key.startswith(f"{name}.")}


def apply(base: TrainSpec, point: Point) -> TrainSpec:
    training = validated(Training, base.training.model_dump() | _section(point, "training"), "training")
    mix = validated(Mix, _section(point, "mix"), "mix")
    changes: dict[str, dict[str, Any]] = {
        label: {"ratio": getattr(mix, key.removeprefix("mix."))} for key, label in RATIO_LABELS.items() if key in point
    }
    if "mix.upsample" in point:
        changes[base.parts[0].label] = {"copies": mix.upsample}
    parts = [part.model_copy(update=changes.get(part.label)) for part in base.parts]
    return base.model_copy(update={"training": training, "parts": parts})


def extremes(values: Range | list[Any]) -> list[Any]:
    return [values.low, values.high] if isinstance(values, Range) else values


def neutral(base: TrainSpec, space: Space | None) -> TrainSpec:
    """The spec with the swept settings at fixed values, so that promoting a winner leaves the sweep's spec as it is."""
    return apply(
        base, {key: extremes(values)[0] for key, values in space.items()} if space else {DROPOUT: 0, RATIO: None}
    )


def checked_keys(space: Space | None, base: TrainSpec, where: str) -> list[str]:
    labels = {part.label for part in base.parts}
    if not space:
        return [DROPOUT, RATIO] if BT_LABEL in labels else [DROPOUT]
    valid = [f"training.{key}" for key in Training.model_fields if key != "architecture"]
    valid += [f"mix.{key}" for key in Mix.model_fields]
    for key, values in space.items():
        if key not in valid:
            raise SettingsError(f"{where}.space: {unknown_name('key', key, valid)}")
        if key.startswith("mix.") and (len(labels) == 1 or RATIO_LABELS.get(key, "bitext") not in labels):
            raise SettingsError(f"{where}.space: {key} would change nothing, as the system has no such synthetic data")
        if not values or None in extremes(values):
            raise SettingsError(f"{where}.space.{key}: list at least one value, and no empty one")
        if isinstance(values, Range) and values.log and base.training.model_dump().get(key.partition(".")[2]) == 0:
            raise SettingsError(f"{where}.space.{key}: the first trial is the current value, 0, which has no logarithm")
        for value in extremes(values):
            try:
                apply(neutral(base, space), {key: value})
            except SettingsError as error:
                raise SettingsError(f"{where}.space: {error}") from None
    return list(space)


def is_whole(key: str) -> bool:
    section, _, name = key.partition(".")
    return (Training if section == "training" else Mix).model_fields[name].annotation is int


def best_trial(study: dict[str, Any]) -> dict[str, Any]:
    """Of a stored study.json."""
    return next(trial for trial in study["trials"] if trial["number"] == study["best"])
