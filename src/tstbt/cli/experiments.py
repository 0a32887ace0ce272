"""Commands that plan and run an experiment."""

import os

import click

from tstbt.errors import RunError

experiment_argument = click.argument("experiment", required=False)


def enter(experiment: str | None) -> None:
    from tstbt.pipeline.layout import find_experiment

    os.chdir(find_experiment(experiment))


@click.command()
@experiment_argument
@click.option("--in-dvc", is_flag=True, hidden=True)
def plan(experiment: str | None, in_dvc: bool) -> None:
    """Write dvc.yaml and the stages' specs from params.yaml."""
    from tstbt.pipeline.plan import Plan
    from tstbt.pipeline.preflight import require_inputs

    enter(experiment)
    made = Plan.load(look_for_weights=in_dvc)
    changed = made.write_dvc_file()
    if not in_dvc:
        click.echo(f"dvc.yaml holds {len(made.stages.by_name) + 1} stages.")
        return
    if changed:
        # DVC has already read the old file, and would go on with the old stages.
        raise RunError("params.yaml changes the stages, so dvc.yaml has been rewritten. Run `dvc repro` again.")
    require_inputs(made)
    made.write_specs()


@click.command()
@experiment_argument
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Stages at once. By default, as many as fit.")
@click.option("--only", multiple=True, metavar="STAGE", help="Run just this stage and what it needs.")
def run(experiment: str | None, jobs: int | None, only: tuple[str, ...]) -> None:
    """Bring an experiment up to date, with independent stages at once."""
    from tstbt.pipeline import scheduler

    enter(experiment)
    scheduler.run(jobs, list(only))


@click.command(hidden=True)
@click.argument("name")
def stage(name: str) -> None:
    """Run one stage from its spec. dvc.yaml calls this."""
    from tstbt.pipeline.worker import run_stage

    run_stage(name)
