"""The report on a set of results, whether they come from an experiment or from anyone's outputs."""

from collections.abc import Sequence
from pathlib import Path

from tstbt.evaluation.analysis import Analysis
from tstbt.evaluation.weights import REMEDY
from tstbt.files import write_json
from tstbt.gitignore import ignore_in_git
from tstbt.reporting import diagnostics, exports, score_figures, score_tables
from tstbt.reporting.document import Block, Document, Section
from tstbt.reporting.score_tables import label
from tstbt.reporting.verdicts import verdict_basis, verdict_table, verdicts_by_all_metrics
from tstbt.reporting.writing import write_document, write_page

GENERATED_NOTE = "Generated text: these numbers show that the machinery works, and say nothing about the method."
# One holds corpus text, and the other is as long as the test sets.
_NOT_FOR_GIT = ["differences.html", "segments.csv"]


def _limits(analysis: Analysis) -> list[Block]:
    results = analysis.results
    notes: list[Block] = [f"{label(metric)}: not computed, because {why}." for metric, why in results.missing.items()]
    notes += [REMEDY] * bool(results.missing)
    by_cause: dict[str, list[str]] = {}
    for name, test in results.tests.items():
        for cause in filter(None, [test.explain_splits(), *test.notes]):
            by_cause.setdefault(cause, []).append(name)
    return [*notes, *(f"{', '.join(names)}: {cause}." for cause, names in by_cause.items()), *analysis.notes]


def _score_sections(analysis: Analysis, lead: str) -> list[Section]:
    results = analysis.results
    main, *others = analysis.test_sets
    tables = {name: score_tables.score_table(analysis, name) for name in analysis.test_sets}
    pictures = [*score_figures.tst_gains(analysis), *score_figures.original_against_reverse(analysis, lead)]
    return [
        Section("Scores", [tables[main], *_limits(analysis)]),
        Section("Differences", [*pictures, *[score_tables.comparison_table(analysis, lead)] * bool(results.pairs)]),
        Section("Test sets", [tables[name] for name in others if name not in results.out_of_domain]),
        Section("Out of domain", [tables[name] for name in results.out_of_domain]),
        Section("Outputs and signatures", [diagnostics.output_faults(results), score_tables.signature_table(analysis)]),
    ]


def write_report(
    analysis: Analysis,
    folder: Path,
    title: str,
    note: str = "",
    generated: bool = False,
    more: Sequence[Section] = (),
    warnings: Sequence[str] = (),
    scale: str = "",
) -> None:
    results, lead = analysis.results, analysis.results.lead_metric
    notes = [text for text in (GENERATED_NOTE * generated, note) if text]
    verdicts, basis, sections = [], "", [Section("Scores", _limits(analysis))]
    if lead:
        verdicts, basis = verdicts_by_all_metrics(analysis, lead), verdict_basis(analysis, lead)
        sections = [Section("Verdict", [verdict_table(verdicts, basis), *warnings]), *_score_sections(analysis, lead)]
    document = Document(
        title, notes + [scale] * bool(scale), [section for section in (*sections, *more) if section.blocks]
    )
    write_document(document, folder, "Generated text. " * generated, f"{title}. {scale}" * bool(scale))
    exports.write_exports(analysis, folder)
    if lead:
        exports.write_segment_scores(analysis, folder)
        write_page(diagnostics.differences(results, lead, title, notes), folder / "differences.html")
    overview = {
        "title": title,
        "notes": notes,
        "scale": scale,
        "warnings": warnings,
        "generated": generated,
        "headline": analysis.headline,
        "lead_metric": lead,
        "not_computed": {label(metric): why for metric, why in results.missing.items()},
        "basis": basis,
        "verdicts": verdicts,
    }
    write_json(folder / "overview.json", overview)
    ignore_in_git(folder, _NOT_FOR_GIT)
