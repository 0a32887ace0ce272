"""Pruning by the gap to the leading trial's dev curve.

Optuna's median and halving pruners rank trials at equal updates. That drops exactly the settings that a sweep is after,
because more dropout and more data start slower and finish better. This one spares a trial that is close or catching up.
"""

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from tstbt.config.method import Curve

# In log perplexity, so about 5%.
_TOLERATED_GAP = 0.05


def lags_for_good(curve: Curve, leader: Curve, warmup: int) -> bool:
    if len(curve) < 2 or curve[-2]["update"] < warmup:
        return False

    def best_so_far(points: Curve) -> np.ndarray:
        return np.minimum.accumulate(np.log([point["dev_perplexity"] for point in points]))

    updates = [point["update"] for point in curve[-2:]]
    before, now = best_so_far(curve)[-2:] - np.interp(updates, [p["update"] for p in leader], best_so_far(leader))
    # Where the gap would stand after as many updates again, if it closed no slower than it does now.
    projected = now - (before - now) / (updates[1] - updates[0]) * updates[1]
    return bool(min(before, now, projected) > _TOLERATED_GAP)


class LagPruner(optuna.pruners.BasePruner):
    def __init__(self, warmup: int) -> None:
        self._warmup = warmup

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        if not study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
            return False
        return lags_for_good(trial.user_attrs["curve"], study.best_trial.user_attrs["curve"], self._warmup)
