"""The report for anyone's outputs."""

from pathlib import Path
from typing import Any

import click

from tstbt.cli.options import FILE, NEW, encoding_option, languages_option

_REPORT_FILES = [
    *("report.md", "report.html", "report.tex", "differences.html", "metrics.json", "tables/main.tex"),
    *(f"{name}.csv" for name in ("scores", "comparisons", "significance", "summary", "segments", "plot-scores")),
    *("tables/comparisons.tex", "figures/tst-gains.*", "figures/original-against-reverse.*"),
]


def _corpora(options: dict[str, Any]) -> list[dict[str, Any]]:
    """The test set, and the opposite direction's set if it is to be the reverse half."""
    named, source, references = options["test_set"], options["source"], list(options["reference"])
    if bool(named) == bool(source) or (named and references):
        raise click.UsageError("Give --source with its references, or --test-set.")
    if options["columns"] and (named or references):
        raise click.UsageError("--columns reads the references from the table in --source.")
    if not (named or references or options["columns"] or ".xml" in source.suffixes):
        raise click.UsageError("Give --reference, or --columns for a table. Only WMT XML holds its own references.")
    first = (
        {"sacrebleu": named} if named else {"source": source, "target": references} if references else {"file": source}
    )
    if options["columns"]:
        first["columns"] = _columns(options["columns"])
    second = None
    if options["with_opposite"]:
        if not named:
            raise click.UsageError("--with-opposite goes with --test-set. For files, use --opposite-source.")
        second = {"sacrebleu": named, "swapped": True}
    elif options["opposite_reference"] and options["opposite_source"]:
        second = {"source": options["opposite_reference"], "target": options["opposite_source"]}
    elif options["opposite_source"]:
        second = {"file": options["opposite_source"]}
    elif options["opposite_reference"]:
        raise click.UsageError("--opposite-reference needs --opposite-source.")
    if options["origlang"]:
        first["origin_file"] = options["origlang"]
    if second:
        first["origin"], second["origin"] = options["languages"].values()
    return [corpus | {"encoding": options["encoding"]} for corpus in (first, second) if corpus]


def _columns(text: str) -> dict[str, int | str]:
    columns = [int(name) if name.isdigit() else name for name in text.split(",")]
    return dict(zip(("source", "target", "origin"), columns, strict=False))


def _make_room(out: Path) -> None:
    """An earlier report is replaced whole. Anything else under one of the report's names is the user's."""
    taken = [path for pattern in _REPORT_FILES for path in out.glob(pattern)]
    if taken and not (out / "overview.json").exists():
        raise click.UsageError(f"{taken[0]} is in the way, and is no part of an earlier report. Choose another --out.")
    for path in taken:
        path.unlink()


@click.command()
@click.argument("hypotheses", type=FILE, nargs=-1)
@languages_option()
@click.option("--source", type=FILE, help="Plain text, SGM, WMT XML, or a table (see --columns).")
@click.option("--reference", type=FILE, multiple=True, help="Repeat it for several references.")
@click.option("-t", "--test-set", help="One of sacreBLEU's sets, such as wmt18, in place of --source.")
@click.option("--origlang", type=FILE, help="The original language of each line.")
@click.option("--columns", metavar="SOURCE,REFERENCE[,ORIGIN]", help="Names or numbers of the columns of a table.")
@click.option("--with-opposite", is_flag=True, help="Append the opposite direction of --test-set as the reverse half.")
@click.option("--opposite-source", type=FILE, help="The same for files: the opposite direction's source, or its XML.")
@click.option("--opposite-reference", type=FILE, help="The opposite direction's reference.")
@click.option("--metrics", default="bleu,chrf,comet,bleurt", show_default=True)
@click.option(
    "--model", "models", multiple=True, metavar="METRIC=MODEL", help="A hub name or folder in place of the paper's."
)
@click.option(
    "--paired-test", type=click.Choice(["randomisation", "bootstrap"]), default="randomisation", show_default=True
)
@encoding_option
@click.option("--out", type=NEW, required=True, help="The report's folder.")
def score(hypotheses: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Score any systems' outputs. Each is named by its file, and the first is the baseline."""
    from tstbt.config.analysis import Statistics
    from tstbt.config.data import Corpus, Languages
    from tstbt.config.params import validated
    from tstbt.evaluation.analysis import Analysis
    from tstbt.evaluation.standalone import Request, evaluate
    from tstbt.reporting import markdown, report, score_tables

    if not all("=" in model for model in options["models"]):
        raise click.UsageError("Write --model as METRIC=MODEL, such as comet=Unbabel/wmt22-comet-da.")
    corpora = _corpora(options)
    request = Request(
        name=options["test_set"] or options["source"].name,
        languages=validated(Languages, options["languages"], "--languages"),
        corpora=[validated(Corpus, corpus) for corpus in corpora],
        hypotheses=hypotheses,
        metrics=[name.strip().lower() for name in options["metrics"].split(",")],
        models=dict(model.split("=", 1) for model in options["models"]),
        encoding=options["encoding"],
    )
    analysis = Analysis(evaluate(request), Statistics(test=options["paired_test"]))
    _make_room(out)
    report.write_report(analysis, out, request.name)
    click.echo(markdown.table(score_tables.score_table(analysis, analysis.headline), indent="  "))
    click.echo(f"\nThe report is {out / 'report.html'}.")
    if not analysis.results.scored:
        raise click.ClickException("No metric could be computed.")
