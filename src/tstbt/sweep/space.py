"""The search space as Optuna distributions, and the choice of a point that has not been tried."""

from itertools import product
from math import floor
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

from tstbt.config.analysis import Range, Space
from tstbt.config.specs import SweepSpec
from tstbt.corpus.binarised import Binarised
from tstbt.nmt.mixture import pairs_for_ratio
from tstbt.sweep.points import DROPOUT, RATIO, RATIO_LABELS, Point, extremes, is_whole

_DEFAULT_DROPOUTS = Range(low=0.0, high=0.4, step=0.1)
_DEFAULT_SHARES = (0.125, 0.25, 0.5, 1)
_RANDOM_TRIALS = 5
_ATTEMPTS = 20


def _tidy(value: Any) -> Any:
    """Stepped floats come back as 0.15000000000000002."""
    return float(f"{value:.10g}") if isinstance(value, float) else value


def resolve(spec: SweepSpec) -> tuple[Space, Point]:
    """The space and the first point, now that the size of the data is known. Refuses ratios beyond it."""
    sizes = {part.label: len(Binarised(part.target)) for part in spec.base.parts}
    bitext = sizes[spec.base.parts[0].label]
    largest = {key: floor(sizes[label] / bitext * 1e6) / 1e6 for key, label in RATIO_LABELS.items() if label in sizes}
    space: Space = spec.space or {DROPOUT: _DEFAULT_DROPOUTS}
    if not spec.space and RATIO in largest:
        space[RATIO] = [floor(largest[RATIO] * share * 1e6) / 1e6 for share in _DEFAULT_SHARES]
    first = {key: largest[key] if value is None else value for key, value in spec.current.items()}
    for key in largest.keys() & space.keys():
        pairs_for_ratio(max(first[key], *extremes(space[key])), bitext, sizes[RATIO_LABELS[key]], RATIO_LABELS[key])
    return space, first


def distributions(space: Space, first: Point) -> dict[str, BaseDistribution]:
    """Lists gain the first point's value, because Optuna can store no choice outside them."""
    made: dict[str, BaseDistribution] = {}
    for key, values in space.items():
        if isinstance(values, list):
            made[key] = CategoricalDistribution(list(dict.fromkeys([*values, first[key]])))
        elif is_whole(key):
            made[key] = IntDistribution(int(values.low), int(values.high), log=values.log, step=int(values.step or 1))
        else:
            made[key] = FloatDistribution(values.low, values.high, log=values.log, step=values.step)
    return made


def grid(space: Space) -> list[Point] | None:
    """Every point, or None if a range has no step."""
    axes = []
    for values in space.values():
        if isinstance(values, list):
            axes.append(values)
        elif values.step:
            steps = floor((values.high - values.low) / values.step + 1e-9)
            axes.append([_tidy(values.low + values.step * step) for step in range(steps + 1)])
        else:
            return None
    return [dict(zip(space, point, strict=True)) for point in product(*axes)]


def _fits(trial: FrozenTrial) -> bool:
    return all(one._contains(one.to_internal_repr(trial.params[key])) for key, one in trial.distributions.items())


def next_point(study: optuna.Study, spec: SweepSpec, space: Space, first: Point) -> Point | None:
    """None once every point has been tried. Repeats are drawn in a scratch study, so they leave no trace."""
    trials = study.get_trials(deepcopy=False)
    tried = [trial.user_attrs["point"] for trial in trials]
    if not tried:
        return first
    points = grid(space)
    untried = None if points is None else [point for point in points if point not in tried]
    if spec.sampler == "tpe" and untried != []:
        # The seed moves on with the study, or a resumed sweep would replay its suggestions.
        sampler = optuna.samplers.TPESampler(seed=spec.base.seed + len(trials), n_startup_trials=_RANDOM_TRIALS)
        scratch = optuna.create_study(direction=study.direction, sampler=sampler)
        scratch.add_trials(
            [one for one in trials if one.state in (TrialState.COMPLETE, TrialState.PRUNED) and _fits(one)]
        )
        for attempt in range(2 * _ATTEMPTS):
            if attempt == _ATTEMPTS:
                scratch.sampler = optuna.samplers.RandomSampler(spec.base.seed + len(trials))
            point = {key: _tidy(value) for key, value in scratch.ask(distributions(space, first)).params.items()}
            if point not in tried and (untried is None or point in untried):
                return point
    return untried[0] if untried else None
