"""Finding at the start what would otherwise fail days into a run."""

from tstbt import progress
from tstbt.config import specs
from tstbt.errors import DataError, WeightsUnavailableError
from tstbt.evaluation.metrics.metric import Item
from tstbt.evaluation.weights import REMEDY, locate
from tstbt.nmt.installation import require_fairseq
from tstbt.pipeline.layout import LOGS, record_file
from tstbt.pipeline.plan import Plan


def _will_train(plan: Plan) -> bool:
    stages = plan.stages.by_name.values()
    return any(isinstance(stage.spec, specs.TrainSpec) and not record_file(stage.name).exists() for stage in stages)


def require_inputs(plan: Plan) -> None:
    if missing := [path for path in plan.outside_inputs() if not path.exists()]:
        listing = "".join(f"\n  {path}" for path in missing)
        raise DataError(f"Supply these files first. params.yaml names them, relative to its own folder:{listing}")
    if _will_train(plan):
        require_fairseq()


def require_weights(plan: Plan) -> None:
    """Before a model is first trained, score one segment with each metric that the experiment cannot do without."""
    if not (plan.params.evaluation.require_weights and _will_train(plan)):
        return
    from tstbt.evaluation.scoring import load_metric

    try:
        with progress.noise_to(LOGS / "plan.log"):
            for spec in (stage.spec for stage in plan.stages.by_name.values()):
                if isinstance(spec, specs.ScoreSpec) and spec.weights:
                    load_metric(spec.metric, spec.languages.target, spec.weights).statistics([Item("1", "1", ("1",))])
                elif isinstance(spec, specs.ClassifierSpec):
                    locate(spec.weights.name)
    except WeightsUnavailableError as error:
        raise WeightsUnavailableError(f"{error}, and `evaluation.require_weights` is set. {REMEDY}") from None
