"""Human evaluation."""

import random
from pathlib import Path

import click

from tstbt.cli.options import EXISTING, NEW, POSITIVE, enter, experiment_argument


@click.group()
def ratings() -> None:
    """Export blind rating sheets, and sum up the filled ones."""


@ratings.command("export")
@experiment_argument
@click.option("--systems", help="Rate adequacy and fluency of these systems, separated by commas.")
@click.option("--tst-model", help="Or compare back-translations before and after this TST model, such as tst.")
@click.option("--size", type=POSITIVE, default=300, show_default=True, help="Segments, from each half.")
@click.option("--raters", type=POSITIVE, default=3, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--out", type=NEW, required=True)
def _export(
    experiment: str | None, systems: str | None, tst_model: str | None, size: int, raters: int, seed: int, out: Path
) -> None:
    """Write one shuffled workbook for each rater, and the key."""
    from tstbt.pipeline import rating_sheets
    from tstbt.pipeline.plan import Plan

    if bool(systems) == bool(tst_model):
        raise click.UsageError("Give either --systems or --tst-model.")
    out = out.resolve()
    enter(experiment)
    plan = Plan.load(look_for_weights=False)
    rng = random.Random(f"{plan.params.name} {systems} {tst_model} {size} {seed}")
    if systems:
        rating_sheets.export_adequacy(plan, systems.split(","), size, raters, rng, out)
    elif tst_model:
        rating_sheets.export_preference(plan, tst_model, size, raters, rng, out)
    click.echo(f"Give each rater one file from {out / 'sheets'}, and keep key.json from them.")


@ratings.command("report")
@click.argument("folder", type=EXISTING)
def _report(folder: Path) -> None:
    """Print means or preferences, and agreement."""
    from tstbt.reporting import markdown
    from tstbt.reporting.style import ratings_table
    from tstbt.style.ratings import summarise

    table = ratings_table(folder.resolve().name, summarise(folder))
    click.echo(f"{markdown.table(table)}\n\n{table.caption}")
