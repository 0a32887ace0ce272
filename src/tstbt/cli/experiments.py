"""Commands that plan and run an experiment."""

import os
import signal
import sys
from collections import Counter
from contextlib import suppress

import click

from tstbt.cli.options import POSITIVE, enter, experiment_argument
from tstbt.errors import RunError


@click.command()
@experiment_argument
@click.option("--in-dvc", is_flag=True, hidden=True)
def plan(experiment: str | None, in_dvc: bool) -> None:
    """Write dvc.yaml and the stages' specs from params.yaml."""
    from tstbt.pipeline.plan import Plan
    from tstbt.pipeline.preflight import require_inputs, require_weights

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
    require_weights(made)
    made.write_specs()


@click.command()
@experiment_argument
@click.option("-j", "--jobs", type=POSITIVE, help="Stages at once. By default, as many as fit.")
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
    from tstbt import hardware
    from tstbt.processes import shield_clean_up

    if name.startswith(("train-", "sweep-", "classifier-")) and (variables := hardware.faster_allocator()):
        os.execve(sys.executable, sys.orig_argv, os.environ | variables)
    shield_clean_up()
    from tstbt.pipeline.worker import run_stage

    run_stage(name)
    # Everything is on disk, and taking torch apart would cost each stage another half second.
    os._exit(0)


@click.command()
@experiment_argument
def check(experiment: str | None) -> None:
    """Find what would fail later: files, settings, weights, GPUs and disk."""
    from tstbt.pipeline import checking, sizes
    from tstbt.pipeline.plan import Plan

    enter(experiment)
    estimates, findings = checking.check(Plan.load(look_for_weights=False))
    for name, size in estimates.items():
        click.echo(f"{name:<44} {sizes.readable(size.out):>9}")
    click.echo()
    for note in dict.fromkeys(findings.notes):
        click.echo(f"Note: {note}")
    if findings.errors:
        raise RunError("The experiment is not ready.\n" + "\n".join(f"- {error}" for error in findings.errors))
    click.echo(f"Ready: {len(estimates)} stages.")


@click.command()
@experiment_argument
def status(experiment: str | None) -> None:
    """Show what is done, running and stale, and why."""
    from tstbt.pipeline.plan import Plan
    from tstbt.pipeline.status import states

    enter(experiment)
    found = states(Plan.load(look_for_weights=False))
    for name, state in found.items():
        click.echo(f"{name:<44} {state.word:<8} {state.why}".rstrip())
    counts = Counter(state.word for state in found.values())
    click.echo("\n" + ", ".join(f"{count} {word}" for word, count in counts.items()))


@click.command()
@experiment_argument
@click.option("--port", type=click.IntRange(0, 65535), default=5000, show_default=True, help="0 takes any free port.")
def ui(experiment: str | None, port: int) -> None:
    """Start MLflow on this machine only, and print links to the results."""
    from tstbt.config.params import load_params
    from tstbt.pipeline.layout import PARAMS, project_root
    from tstbt.tracking.ui import links, serving

    enter(experiment)
    name, project = load_params(PARAMS).name, project_root()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(project, port) as (address, server):
        found = links(project, name, address) or {"No runs yet; `dvc repro` publishes them": address}
        for title, link in found.items():
            click.echo(f"{title}:\n  {link}")
        if server:
            click.echo("Ctrl-C stops the server.")
            server.wait()
