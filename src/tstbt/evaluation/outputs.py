"""A system's translations of the test sets: `SET.txt` for each, and `counts.json`."""

from tstbt import progress
from tstbt.config.specs import TranslateSpec, Workspace
from tstbt.corpus.held_out import load_sets
from tstbt.files import write_json, write_lines
from tstbt.nmt.decoding import Translator


def translate_tests(spec: TranslateSpec, space: Workspace) -> None:
    translator = Translator(spec.model, spec.search)
    counts = {}
    for name, test in load_sets(spec.tests).items():
        with progress.bar(f"translate {name}", total=len(test.segments)) as bar:
            decoded = translator.translate(test.sources, advance=bar.update)
        write_lines(space.out / f"{name}.txt", decoded.lines)
        counts[name] = decoded.counts
    write_json(space.out / "counts.json", counts)
