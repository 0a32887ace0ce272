"""The metrics, by the names that settings and reports use."""

from tstbt.config.base import unknown_name
from tstbt.errors import SettingsError
from tstbt.evaluation.metrics.bleu import Bleu
from tstbt.evaluation.metrics.bleurt import Bleurt
from tstbt.evaluation.metrics.chrf import Chrf
from tstbt.evaluation.metrics.comet import Comet
from tstbt.evaluation.metrics.metric import Metric

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf": Chrf,
    "comet": Comet,
    "bleurt": Bleurt,
}


def metric_class(name: str) -> type[Metric]:
    if name not in METRICS:
        raise SettingsError(unknown_name("metric", name, list(METRICS)))
    return METRICS[name]
