"""Results for anyone's outputs, with no experiment around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tstbt import progress
from tstbt.config.data import Corpus, File, Languages
from tstbt.config.names import VARIANTS
from tstbt.corpus.fetch import downloaded
from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.held_out_reading import read_set
from tstbt.corpus.markup import read_wmt_xml
from tstbt.corpus.reading import format_of
from tstbt.corpus.segment import Faults
from tstbt.errors import DataError, WeightsUnavailableError
from tstbt.evaluation.metrics import metric_class
from tstbt.evaluation.outside_outputs import read_hypotheses
from tstbt.evaluation.results import Output, Results, System
from tstbt.evaluation.scoring import load_metric, score
from tstbt.evaluation.weights import describe


@dataclass(frozen=True)
class Request:
    name: str
    languages: Languages
    corpora: list[Corpus]
    hypotheses: Sequence[Path]
    metrics: list[str]
    models: dict[str, str]
    encoding: str = "utf-8"


def system_names(paths: Sequence[Path]) -> list[str]:
    """File names; where two are equal, with as many of their folders as it takes."""
    for depth in range(1, max((len(path.absolute().parts) for path in paths), default=1) + 1):
        names = ["/".join(path.absolute().parts[-depth:]) for path in paths]
        if len(set(names)) == len(names):
            return names
    raise DataError("The same output file is given twice.")


def systems_from_names(names: list[str]) -> list[System]:
    """Names in the style of the paper's rows, such as `beam+tst.de`, say which systems are twins."""
    systems = []
    for name in names:
        words = re.split(r"[./+_-]", name)
        restyled = re.search(r"\+tst(?:-(\w+))?", name)
        twin = name.replace(restyled[0], "") if restyled else None
        bt = next((word for word in words if word in (*VARIANTS, "bt")), None)
        tst = (restyled[1] or "cascade") if restyled else None
        systems.append(System(name, bt, tst, "ft" in words, twin if twin in names else None))
    return systems


def _systems_in_xml(request: Request, test: HeldOut) -> dict[str, list[str]]:
    rows = [
        outputs
        for corpus in request.corpora
        if corpus.file and format_of(corpus.file, corpus) == "xml"
        for _, outputs in read_wmt_xml(corpus.file, request.languages, Faults())
    ]
    names = dict.fromkeys(name for outputs in rows for name in outputs)
    complete = {name: [row[name] for row in rows if name in row] for name in names}
    for name in [name for name, lines in complete.items() if len(lines) != len(test.segments)]:
        test.notes.append(f"{name} is left out: it has {len(complete.pop(name)):,} of {len(test.segments):,} segments")
    return complete


def evaluate(request: Request) -> Results:
    classes = {name: metric_class(name) for name in request.metrics}
    for name in request.models:
        metric_class(name)
    request = replace(request, corpora=[downloaded(one, request.languages) for one in request.corpora])
    test = read_set(request.corpora, request.languages)
    if len(request.corpora) > 1:
        first, second = (set(read_set([corpus], request.languages).sources) for corpus in request.corpora)
        if len(first & second) > len(second) / 2:
            raise DataError(
                "The opposite direction's set holds the same text, as before WMT19, so it is no reverse half."
            )
    lines = {
        name: read_hypotheses(File(path=path), test, request.encoding)
        for name, path in zip(system_names(request.hypotheses), request.hypotheses, strict=True)
    }
    lines |= {name: text for name, text in _systems_in_xml(request, test).items() if name not in lines}
    if not lines:
        raise DataError("There is nothing to score: give output files, or WMT XML that holds systems.")
    scored, missing = {}, {}
    for name, kind in classes.items():
        weights = describe(request.models.get(name, kind.default_model)) if kind.default_model else None
        try:
            metric = load_metric(name, request.languages.target, weights)
            scored[name] = {request.name: score(metric, test, list(lines.values()))}
        except WeightsUnavailableError as error:
            missing[name] = str(error)
            progress.say(f"{kind.label} is not computed: {error}.")
    outputs = [Output(name, None, {request.name: text}) for name, text in lines.items()]
    systems = systems_from_names(list(lines))
    return Results(systems, systems[0].name, outputs, {request.name: test}, list(classes), scored, missing)
