"""One entry point for every format."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import xxhash

from tstbt.config.data import Corpus, File, Languages
from tstbt.config.specs import Origin, SideName
from tstbt.corpus.lines import aligned, read_lines
from tstbt.corpus.markup import read_tmx, read_wmt_xml
from tstbt.corpus.segment import Faults, Segment, is_language, is_marked
from tstbt.corpus.sgm import read_sgm, read_sgm_pairs
from tstbt.corpus.streams import open_bytes
from tstbt.corpus.tables import read_table
from tstbt.errors import DataError
from tstbt.files import read_json

MAX_MALFORMED_SHARE = 0.2
_FORMATS = {
    ".tsv": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".tmx": "tmx",
    ".sgm": "sgm",
    ".sgml": "sgm",
    ".xml": "xml",
}


def format_of(file: File, corpus: Corpus | None = None) -> str:
    if corpus and corpus.format:
        return corpus.format
    with open_bytes(file) as (name, _):
        return _FORMATS.get(PurePosixPath(name).suffix.lower(), "tsv" if corpus and corpus.columns else "text")


def _read_sides(source: File, corpus: Corpus) -> Iterator[Segment]:
    kinds = {format_of(file, corpus) in ("sgm", "xml") for file in (source, *corpus.target)}
    if len(kinds) > 1:
        raise DataError(f"{source} and {corpus.target[0]} must both be SGM or both be plain text.")
    if True in kinds:
        return read_sgm_pairs(source, corpus.target, corpus.encoding)
    rows = aligned([(file, read_lines(file, corpus.encoding)) for file in (source, *corpus.target)])
    return (Segment(row[0], row[1:]) for row in rows)


def _read_file(
    file: File, corpus: Corpus, languages: Languages, side: SideName | None, faults: Faults, gaps: Faults
) -> Iterator[Segment]:
    kind = format_of(file, corpus)
    if kind == "tmx":
        return read_tmx(file, languages, faults)
    if kind == "xml":
        return (segment for segment, _ in read_wmt_xml(file, languages, gaps))
    if kind in ("tsv", "csv", "jsonl"):
        if side is None and corpus.columns and not (corpus.columns.source and corpus.columns.target):
            raise DataError(f"{file}: `columns` must name both `source` and `target`.")
        return read_table(file, corpus, kind, languages, faults)
    if side is None:
        raise DataError(f"{file} is read as one side only. Give `source` and `target`, or set `format: tsv`.")
    if kind == "sgm":
        return (one._replace(targets=(one.source,)) for one in read_sgm(file, corpus.encoding)[0].values())
    return (Segment(line, (line,)) for line in read_lines(file, corpus.encoding))


def _in_share(segment: Segment, share: tuple[float, float]) -> bool:
    position = xxhash.xxh3_64_intdigest((segment.document or segment.source or segment.targets[0]).encode()) / 2**64
    return share[0] <= position < share[1]


def read_corpus(
    corpus: Corpus, languages: Languages, faults: Faults, side: SideName | None = None, gaps: Faults | None = None
) -> Iterator[Segment]:
    """Segments of a local corpus. With `side`, only those that may be natural text in that language."""
    file = corpus.file or corpus.source
    assert file, "named and generated corpora are turned into files by the fetch stage"
    faults_before = faults.count
    segments = (
        _read_sides(file, corpus)
        if corpus.source
        else _read_file(file, corpus, languages, side, faults, gaps or faults)
    )
    if corpus.origin_file:
        rows = aligned([(file, segments), (corpus.origin_file, read_lines(corpus.origin_file, corpus.encoding))])
        segments = (segment._replace(origin=origin) for segment, origin in rows)
    elif origin := corpus.origin:
        segments = (one if is_marked(one.origin) else one._replace(origin=origin) for one in segments)
    language = getattr(languages, side) if side else None
    share = corpus.share
    read = 0
    for segment in segments:
        read += 1
        translated = language and is_marked(segment.origin) and not is_language(segment.origin, language)
        if share is None or _in_share(segment, share):
            faults.translated += bool(translated)
            if not translated:
                yield segment
    malformed = faults.count - faults_before
    if malformed > MAX_MALFORMED_SHARE * (read + malformed) and (malformed > 5 or not read):
        raise DataError(f"{malformed:,} of {read + malformed:,} rows are malformed, such as {faults.places[-1]}.")
    if not read:
        raise DataError(f"{file} holds no text." + (f" {gaps.places[0]}." if gaps and gaps.places else ""))


def corpora_of(origin: Origin) -> list[Corpus]:
    """The corpora as local files, in the order in which params.yaml lists them."""
    if origin.fetched is None:
        return origin.corpora
    listed = read_json(origin.fetched / "corpora.json")
    return [Corpus.model_validate(_inside(corpus, str(origin.fetched))) for corpus in listed]


def _inside(value: object, folder: str) -> object:
    if isinstance(value, list):
        return [_inside(item, folder) for item in value]
    if isinstance(value, dict):
        return {
            "path" if key == "fetched" else key: f"{folder}/{item}" if key == "fetched" else _inside(item, folder)
            for key, item in value.items()
        }
    return value
