"""TSV, CSV and JSON Lines."""

import csv
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from tstbt.config.data import Columns, Corpus, File, Languages
from tstbt.corpus.lines import MAX_LINE, raw_lines
from tstbt.corpus.segment import Faults, Segment, is_language, is_marked
from tstbt.corpus.text import tidy
from tstbt.errors import DataError

csv.field_size_limit(MAX_LINE)
Record = dict[str, str]


def _cells(file: File, corpus: Corpus, kind: str) -> Iterator[tuple[int, list[str]]]:
    lines = raw_lines(file, corpus.encoding)
    if kind == "tsv":
        yield from ((number, line.split("\t")) for number, line in enumerate(lines, 1))
        return
    reader = csv.reader(
        (line.replace("\r", " ").rstrip(" \n") + "\n" for line in lines),
        strict=True,
        delimiter=corpus.delimiter or ",",
        skipinitialspace=True,
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        # After a broken quote nobody can tell where the next row starts, so skipping could shift rows.
        raise DataError(f"{file}, line {start}: broken CSV quoting or another `delimiter` ({error}).") from None


def _columns_named_in(header: list[str], languages: Languages) -> Columns | None:
    def find(language: str, *words: str) -> str | None:
        names = [name for name in header if len(name) < 30]
        return next((n for n in names if n.strip('"').lower() in words or is_language(n.strip('"'), language)), None)

    source, target = find(languages.source, "source", "src"), find(languages.target, "target", "tgt", "reference")
    return Columns(source=source, target=target) if source and target and source != target else None


def _table_records(file: File, corpus: Corpus, kind: str, languages: Languages, faults: Faults) -> Iterator[Record]:
    tidied = ((number, list(map(tidy, cells))) for number, cells in _cells(file, corpus, kind))
    rows: Iterator[tuple[int, list[str]]] = ((number, cells) for number, cells in tidied if any(cells))
    if not (first := next(rows, None)):
        return
    header, following = first[1], list(islice(rows, 3))
    rows = chain(following, rows)
    if not corpus.columns and corpus.header is None and not _columns_named_in(header, languages):
        for number, cells in following:
            if _columns_named_in(cells, languages):
                raise DataError(
                    f"{file}, line {number} looks like a header. Remove the lines above it, or set `header`."
                )
    while not header[-1] and len(header) > 2:
        header = header[:-1]
    columns = corpus.columns or _columns_named_in(header, languages)
    if columns is None and len(header) > 2:
        raise DataError(f"{file} has {len(header)} columns. Say which to read with `columns`.")
    wanted = (columns or Columns(source=1, target=2)).model_dump(exclude_none=True)
    names = [name.lower() for name in header]
    for column in wanted.values():
        if names.count(column.lower()) != 1 if isinstance(column, str) else column > len(header):
            raise DataError(
                f"{file}, line {first[0]}: expected one column {column!r}, but found {[name[:40] for name in header]}. "
                "Check `columns` and `delimiter`, and that no title stands above the table."
            )
    places = {key: names.index(c.lower()) if isinstance(c, str) else c - 1 for key, c in wanted.items()}
    named = any(isinstance(column, str) for column in wanted.values())
    has_header = named or corpus.header or (corpus.header is None and _columns_named_in(header, languages))
    for number, cells in rows if has_header else chain([first], rows):
        if len(cells) < len(header) or any(cells[len(header) :]):
            faults.add(f"{file}, line {number}: {len(cells)} fields where the first row has {len(header)}")
        else:
            yield {key: cells[place] for key, place in places.items()}


def _json_field(record: Any, key: str) -> str:
    for step in [key] if isinstance(record, dict) and key in record else key.split("."):
        record = record[step]
    if not isinstance(record, str | int) or "\0" in str(record):
        raise TypeError(key)
    return tidy(str(record).encode().decode())


def _json_records(file: File, corpus: Corpus, languages: Languages, faults: Faults) -> Iterator[Record]:
    columns = corpus.columns
    for number, line in enumerate(raw_lines(file, corpus.encoding), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            columns = columns or _columns_named_in(list(record), languages) or Columns(source="source", target="target")
            yield {key: _json_field(record, str(name)) for key, name in columns if name}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            faults.add(f"{file}, line {number}: not a JSON object with text under the keys in `columns` ({error})")


def read_table(file: File, corpus: Corpus, kind: str, languages: Languages, faults: Faults) -> Iterator[Segment]:
    records = (
        _json_records(file, corpus, languages, faults)
        if kind == "jsonl"
        else _table_records(file, corpus, kind, languages, faults)
    )
    for number, record in enumerate(records, 1):
        source, target = record.get("source", ""), record.get("target", "")
        origin = record.get("origin", "")
        if "direction" in record:
            origin = record["direction"]
            if is_language(origin, languages.target):
                source, target = target, source
            elif not is_language(origin, languages.source):
                # A row first written in a third language holds, at best, a translation.
                if not is_marked(origin):
                    faults.add(f"{file}, record {number}: the direction '{origin[:20]}' names no language")
                else:
                    faults.translated += 1
                continue
        yield Segment(source, (target,), origin, record.get("document", ""))
