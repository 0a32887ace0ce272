"""Where studies live, and their copy as a result file."""

import os
import warnings
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.distributions import distribution_to_json, json_to_distribution
from optuna.trial import TrialState
from sqlalchemy.engine import make_url
from sqlalchemy.exc import SQLAlchemyError

from tstbt.errors import RunError

URL_VARIABLE = "TSTBT_OPTUNA_URL"
DATABASE = "optuna.db"
optuna.logging.set_verbosity(optuna.logging.WARNING)


def open_study(project: Path, name: str, maximise: bool, pruner: Any = None) -> optuna.Study:
    url = make_url(os.environ.get(URL_VARIABLE) or "sqlite://")
    options: dict[str, Any] = {"pool_pre_ping": True}
    if url.drivername == "postgresql":
        url = url.set(drivername="postgresql+psycopg")
    elif url.drivername == "sqlite":
        url, options = url.set(database=url.database or str(project / DATABASE)), {"connect_args": {"timeout": 60}}
    # Workers that create the tables at once would trip over each other.
    with FileLock(project / ".tstbt" / "optuna.lock"):
        try:
            storage = optuna.storages.RDBStorage(url.render_as_string(hide_password=False), engine_kwargs=options)
        except ImportError:
            raise RunError(
                f"{URL_VARIABLE} needs a database driver. For PostgreSQL: pip install 'psycopg[binary]'"
            ) from None
        except SQLAlchemyError as error:
            raise RunError(f"Cannot open the study database {url}: {getattr(error, 'orig', error)}") from None
        direction = "maximize" if maximise else "minimize"
        return optuna.create_study(
            storage=storage, study_name=name, direction=direction, pruner=pruner, load_if_exists=True
        )


def _importances(study: optuna.Study) -> dict[str, float]:
    if len({trial.value for trial in study.get_trials(states=[TrialState.COMPLETE])}) < 3:
        return {}
    with warnings.catch_warnings(action="ignore"):
        evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.4)
        return {
            key: round(float(v), 4)
            for key, v in optuna.importance.get_param_importances(study, evaluator=evaluator).items()
        }


def export(study: optuna.Study, objective: str) -> dict[str, Any]:
    trials = [trial for trial in study.trials if trial.state.is_finished()]
    return {
        "format": 1,
        "name": study.study_name,
        "objective": objective,
        "maximise": study.direction == optuna.study.StudyDirection.MAXIMIZE,
        "keys": list(trials[0].user_attrs["point"]),
        "distributions": {key: distribution_to_json(one) for key, one in study.best_trial.distributions.items()},
        "best": study.best_trial.number,
        "importances": _importances(study),
        "trials": [
            {
                "number": trial.number,
                "state": trial.state.name.lower(),
                "value": trial.value if trial.state == TrialState.COMPLETE else None,
                "updates": max((point["update"] for point in trial.user_attrs.get("curve", [])), default=0),
                **{
                    key: trial.user_attrs.get(key, empty)
                    for key, empty in (("point", {}), ("curve", []), ("seconds", 0))
                },
            }
            for trial in trials
        ],
    }


def restore(project: Path, stored: dict[str, Any]) -> None:
    """Rebuild a pulled study, so that optuna-dashboard shows it and a larger budget extends it."""
    study = open_study(project, stored["name"], stored["maximise"])
    known = {key: json_to_distribution(text) for key, text in stored["distributions"].items()}
    for trial in stored["trials"][len(study.trials) :]:
        study.enqueue_trial(trial["point"], {key: trial[key] for key in ("point", "curve", "seconds")})
        with warnings.catch_warnings(action="ignore"):
            restored = study.ask(known)
        for point in trial["curve"]:
            restored.report(point["dev_perplexity"] * (-1 if stored["maximise"] else 1), point["update"])
        study.tell(restored, trial["value"], TrialState[trial["state"].upper()])
