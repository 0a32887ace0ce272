"""Finding in seconds what would otherwise fail days into a run."""

from tstbt.config import specs
from tstbt.errors import DataError
from tstbt.nmt.installation import require_fairseq
from tstbt.pipeline.layout import record_file
from tstbt.pipeline.plan import Plan


def require_inputs(plan: Plan) -> None:
    """Stop before any stage runs if one of them is sure to fail."""
    if missing := [path for path in plan.outside_inputs() if not path.exists()]:
        listing = "".join(f"\n  {path}" for path in missing)
        raise DataError(f"Supply these files first. params.yaml names them, relative to its own folder:{listing}")
    stages = plan.stages.by_name.values()
    if any(isinstance(stage.spec, specs.TrainSpec) and not record_file(stage.name).exists() for stage in stages):
        require_fairseq()
