"""Reading dev and test sets. They are never filtered by length, and a row that cannot be read stops the run."""

from collections.abc import Iterable

from tstbt.config.data import Corpus, Languages
from tstbt.config.specs import HeldOutSpec, Workspace
from tstbt.corpus.held_out import HeldOut, sentences_in
from tstbt.corpus.reading import corpora_of, read_corpus
from tstbt.corpus.segment import Faults, Segment
from tstbt.errors import DataError
from tstbt.files import write_json


def read_set(corpora: Iterable[Corpus], languages: Languages) -> HeldOut:
    gaps = Faults()
    segments: list[Segment] = []
    for corpus in corpora:
        # A share of a larger corpus is ours to compose, so a bad row elsewhere in that corpus does no harm.
        segments += read_corpus(corpus, languages, Faults(strict=not corpus.share), gaps=gaps)
    unlisted = gaps.count - len(gaps.places)
    return HeldOut(segments, languages, gaps.places + [f"{unlisted} more documents lack references"] * bool(unlisted))


def read_held_out(spec: HeldOutSpec, space: Workspace) -> None:
    tested = sentences_in([spec.without] if spec.without else [])
    counts = {}
    for name, wanted in spec.sets.items():
        read = read_set(corpora_of(wanted.origin), spec.languages)
        distinct = read.segments
        if wanted.deduplicate:
            firsts: dict[str, Segment] = {}
            for segment in distinct:
                firsts.setdefault(segment.source, segment)
            distinct = list(firsts.values())
        kept = [segment for segment in distinct if tested.isdisjoint((segment.source, *segment.targets))]
        if not kept:
            raise DataError(f"No segment of {name} is left: `share` keeps none, or all of them are in a test set.")
        HeldOut(kept, spec.languages, read.notes).save(space.out / name)
        counts[name] = {
            "read": len(read.segments),
            "duplicate": len(read.segments) - len(distinct),
            "in dev or test": len(distinct) - len(kept),
            "kept": len(kept),
        }
    write_json(space.out / "counts.json", counts)
