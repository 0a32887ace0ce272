"""Arguments that several commands take."""

import os
from pathlib import Path
from typing import Any

import click

EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)
experiment_argument = click.argument("experiment", required=False)


def enter(experiment: str | None) -> None:
    from tstbt.pipeline.layout import find_experiment

    os.chdir(find_experiment(experiment))


def _split_pair(_: click.Context, __: click.Parameter, pair: str | None) -> dict[str, str] | None:
    if pair is not None and pair.count("-") != 1:
        raise click.BadParameter("write SOURCE-TARGET, such as en-de or en-pt_BR")
    return dict(zip(("source", "target"), pair.split("-"), strict=True)) if pair else None


def languages_option(required: bool = True) -> Any:
    return click.option(
        "-l", "--languages", required=required, callback=_split_pair, help="The direction, such as en-de."
    )


encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Of the input. Nothing is guessed."
)
