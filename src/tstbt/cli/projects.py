"""Starting a project."""

import shlex
from pathlib import Path

import click

from tstbt.cli.options import FILE, NEW, languages_option


@click.command()
@click.argument("folder", type=NEW)
@click.option("--preset", help="demo (the default), multi30k, chat24, or one of the paper's, such as wmt18-ende.")
@languages_option(required=False)
@click.option("--bitext", type=FILE, multiple=True, help="One file with both sides, or twice: source, then target.")
@click.option("--dev", type=FILE, multiple=True, help="Like --bitext. By default, 1% of the bitext.")
@click.option("--test", type=FILE, multiple=True, help="Like --bitext. By default, another 1%.")
@click.option("--mono-target", type=FILE, multiple=True, help="Natural target text, for back-translation.")
@click.option("--mono-source", type=FILE, multiple=True, help="Natural source text, for TST.")
@click.option(
    "--format",
    "kind",
    help="Of files with both sides, if their ending does not say: tsv (the default), csv, jsonl, tmx, xml.",
)
@click.option("--member", help="The file to read inside the bitext's archive.")
def init(
    folder: Path,
    preset: str | None,
    languages: dict[str, str] | None,
    kind: str | None,
    member: str | None,
    **files: tuple[Path, ...],
) -> None:
    """Start a project in FOLDER, from a preset or from your own files."""
    from tstbt.pipeline import project

    if not (any(files.values()) or languages):
        text = project.preset_text(preset or "demo")
    elif preset or not (languages and files["bitext"]):
        raise click.UsageError("Give either --preset, or --languages and --bitext.")
    else:
        text = project.own_data_text(
            folder, languages, {role: list(paths) for role, paths in files.items()}, kind, member
        )
    plan = project.create(folder, text)
    click.echo(f"{folder / 'params.yaml'} lists {', '.join(plan.params.systems)}. Next:")
    click.echo(f"  cd {shlex.quote(str(folder))}\n  tstbt check\n  dvc repro")


@click.command()
def settings() -> None:
    """Describe every key of params.yaml."""
    from tstbt.config.reference import settings_page

    click.echo(settings_page())
