"""The entry point. Commands import what they need only when they run, so that `--help` answers at once."""

import sys

import click

from tstbt.cli import experiments, models, projects, ratings, scoring, sweeps
from tstbt.errors import TstbtError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="tstbt")
def tstbt() -> None:
    """Reproducible back-translation experiments."""


for module in (projects, experiments, sweeps, scoring, ratings, models):
    for name, command in vars(module).items():
        if isinstance(command, click.Command) and not name.startswith("_"):
            tstbt.add_command(command)


def main() -> None:
    try:
        tstbt(prog_name="tstbt")
    except (TstbtError, OSError) as error:
        sys.exit(f"tstbt: {error}")
