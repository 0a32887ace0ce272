"""Translations that were made elsewhere."""

from tstbt.config.data import File
from tstbt.config.specs import OutsideOutputsSpec, Workspace
from tstbt.corpus.held_out import HeldOut, load_sets
from tstbt.corpus.lines import aligned, read_lines
from tstbt.corpus.reading import format_of
from tstbt.corpus.sgm import read_sgm, texts_in_order
from tstbt.errors import DataError
from tstbt.files import write_json, write_lines


def read_hypotheses(file: File, test: HeldOut, encoding: str = "utf-8") -> list[str]:
    """Plain text in the order of the test set, or SGM matched by document and id."""
    if format_of(file) not in ("sgm", "xml"):
        lines = list(read_lines(file, encoding))
    else:
        version, *others = read_sgm(file, encoding, "hyp")
        if others:
            raise DataError(f"{file} holds several systems. Give it as the source, and all of them are scored.")
        if all(segment.id for segment in test.segments):
            return texts_in_order(version, [(segment.document, segment.id) for segment in test.segments], file)
        lines = [segment.source for segment in version.values()]
    return [line for line, _ in aligned([(file, lines), ("the test set", test.segments)])]


def read_outside_outputs(spec: OutsideOutputsSpec, space: Workspace) -> None:
    tests = load_sets(spec.tests)
    for name, test in tests.items():
        write_lines(space.out / f"{name}.txt", read_hypotheses(File(path=spec.files[name]), test))
    write_json(space.out / "counts.json", {name: {} for name in tests})
