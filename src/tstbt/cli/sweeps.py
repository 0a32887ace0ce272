"""Searching, and adopting the winner."""

import os
from typing import Any

import click

from tstbt.cli.options import POSITIVE, enter, experiment_argument
from tstbt.errors import RunError, SettingsError
from tstbt.files import read_json

_name = click.option("--name", help="Only this sweep.")
_system = click.option("--system", help="Only this system.")


def _chosen(plan: Any, name: str | None, system: str | None) -> list[Any]:
    declared = plan.stages.by_name["report"].spec.sweeps
    chosen = [one for one in declared if name in (None, one.sweep) and system in (None, one.system)]
    if not chosen:
        known = (
            ", ".join(f"{one.sweep} ({one.system})" for one in declared)
            or "none; add `sweeps: {first: {systems: [beam]}}`"
        )
        raise SettingsError(f"No such sweep. params.yaml declares: {known}.")
    return chosen


def _winner(sweep: Any) -> dict[str, Any]:
    from tstbt.sweep.points import best_trial

    study = read_json(sweep.folder / "study.json")
    best = best_trial(study)
    settings = ", ".join(f"{key} {value}" for key, value in best["point"].items())
    click.echo(
        f"{sweep.system}: the best of {len(study['trials'])} trials has {settings} "
        f"({study['objective']} {best['value']:.2f})."
    )
    return best["point"]


@click.command()
@experiment_argument
@_name
@_system
@click.option(
    "-j", "--jobs", type=POSITIVE, help="Trials at once. By default, one for each GPU or as many as the cores allow."
)
def sweep(experiment: str | None, name: str | None, system: str | None, jobs: int | None) -> None:
    """Run the sweeps in params.yaml, and whatever they need."""
    from tstbt import hardware
    from tstbt.pipeline import scheduler, status
    from tstbt.pipeline.plan import Plan

    enter(experiment)
    plan = Plan.load(look_for_weights=False)
    chosen = _chosen(plan, name, system)
    if jobs:
        os.environ[hardware.TRIAL_WORKERS_VARIABLE] = str(jobs)
    # One stage at a time, so that the trials have the whole machine.
    scheduler.run(1, [f"sweep-{one.folder.name}" for one in chosen])
    if all(state.word == "done" for stage, state in status.states(plan).items() if stage != "report"):
        scheduler.run(1)
    else:
        click.echo("Some systems are not built yet. The next `dvc repro` adds the sweep to the report and to MLflow.")
    for one in chosen:
        _winner(one)


@click.command()
@experiment_argument
@_name
@_system
def promote(experiment: str | None, name: str | None, system: str | None) -> None:
    """Write each sweep's winner into params.yaml."""
    from tstbt.pipeline import status
    from tstbt.pipeline.layout import PARAMS
    from tstbt.pipeline.plan import Plan
    from tstbt.sweep.promote import promote as write_point

    enter(experiment)
    plan = Plan.load(look_for_weights=False)
    chosen, states = _chosen(plan, name, system), status.states(plan)
    if len({one.system for one in chosen}) < len(chosen):
        raise SettingsError("Several sweeps cover one system. Choose one with --name.")
    for one in chosen:
        if states[f"sweep-{one.folder.name}"].word != "done":
            raise RunError(
                f"The sweep {one.folder.name} has not run with the current settings. Run `tstbt sweep` first."
            )
    for one in chosen:
        current = plan.stages.by_name[f"sweep-{one.folder.name}"].spec.model_dump()["current"]
        tried = [trial["point"] for trial in read_json(one.folder / "study.json")["trials"]]
        if None not in current.values() and current not in tried:
            click.echo(f"{one.system}: replacing {current}, which the sweep did not try.")
        write_point(PARAMS, one.system, _winner(one))
    Plan.load(look_for_weights=False).write_dvc_file()
    click.echo("params.yaml is updated. `dvc repro` rebuilds what changed.")
