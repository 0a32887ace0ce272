"""What a score can hide: empty, copied and cut outputs, and the segments where twins differ most."""

import numpy as np

from tstbt.evaluation.metrics import METRICS
from tstbt.evaluation.results import Results
from tstbt.reporting.document import Document, Section, Table, fixed
from tstbt.reporting.score_tables import label

_SEGMENTS_EACH_WAY = 10


def output_faults(results: Results) -> Table:
    cutting = {metric: column for metric in results.scored if (column := METRICS[metric].cut_column) is not None}
    rows = []
    for row, output in enumerate(results.outputs):
        pairs = [
            pair for name, test in results.tests.items() for pair in zip(test.segments, output.lines[name], strict=True)
        ]
        decoder_cuts = [
            sum(counts[kind] for counts in output.cuts.values()) if all(output.cuts.values()) and output.cuts else None
            for kind in ("cut_inputs", "cut_outputs")
        ]
        rows.append(
            [
                output.system + (f", seed {output.seed}" if len(results.rows_of(output.system)) > 1 else ""),
                sum(bool(segment.source) and not line for segment, line in pairs),
                sum(bool(line) and line == segment.source and line not in segment.targets for segment, line in pairs),
                *decoder_cuts,
                *(
                    int(sum(scored.statistics[row, :, column].sum() for scored in results.scored[metric].values()))
                    for metric, column in cutting.items()
                ),
            ]
        )
    header = [
        "System",
        "Empty",
        "Copied",
        "Input cut",
        "Output cut",
        *(f"Cut by {label(metric)}" for metric in cutting),
    ]
    caption = (
        "Over all test sets. Copied: the output is the source, and no reference is. Cut: a length limit was reached."
    )
    return Table("outputs", caption, header, rows)


def differences(results: Results, metric: str, title: str, notes: list[str]) -> Document:
    """Holds corpus text, so it is a page of its own that git ignores."""
    sections: list[Section] = []
    for one, other in results.twins or results.pairs:
        first, second = (results.rows_of(name)[0] for name in (one, other))
        found = []
        for name, test in results.tests.items():
            scores = METRICS[metric].segments(results.scored[metric][name].statistics[[first, second]])
            gains = scores[0] - scores[1]
            order = np.argsort(gains, kind="stable")
            for row in {*order[:_SEGMENTS_EACH_WAY].tolist(), *order[-_SEGMENTS_EACH_WAY:].tolist()}:
                segment, lines = test.segments[row], [results.outputs[n].lines[name][row] for n in (second, first)]
                if lines[0] != lines[1]:
                    found.append(
                        (gains[row], [f"{name}:{row + 1}", segment.origin, segment.source, segment.targets[0], *lines])
                    )
        rows = [[*texts, fixed(gain, sign="+")] for gain, texts in sorted(found, reverse=True)]
        header = ["Line", "Origin", "Source", "Reference", other, one, label(metric)]
        table = Table(f"differences-{len(sections)}", "The largest gains and losses.", header, rows, labels=6)
        sections.append(Section(f"{one} against {other}", [table]))
    return Document(f"{title}: where systems differ most", notes, sections)
