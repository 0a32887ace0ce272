"""Users' text as lines. Only a line feed ends a segment."""

import io
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import IO, Any

from tstbt.config.data import File
from tstbt.corpus.streams import open_bytes
from tstbt.corpus.text import tidy
from tstbt.errors import DataError

MAX_LINE = 1_000_000


def decoded_lines(stream: IO[bytes], name: object, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings."""
    text = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="\n")
    number = 0
    try:
        while line := text.readline(MAX_LINE + 1):
            number += 1
            if len(line) > MAX_LINE:
                raise DataError(f"{name}, line {number}: longer than the limit of {MAX_LINE:,} characters.")
            if "\0" in line:
                raise DataError(f"{name}, line {number}: holds a NUL. If it is UTF-16, set `encoding`.")
            if number == 1 and line[-1] != "\n" and line.count("\r") > 1:
                raise DataError(f"{name}: its lines end in carriage returns alone. Save it with line feeds.")
            yield line
    except UnicodeError as error:
        before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        raise DataError(
            f"{name}, line {number + before + 1}: not valid {encoding}. Save it as UTF-8, or set `encoding`."
        ) from None


def raw_lines(file: File, encoding: str = "utf-8") -> Iterator[str]:
    with open_bytes(file) as (_, stream):
        yield from decoded_lines(stream, file, encoding)


def read_lines(file: File, encoding: str = "utf-8") -> Iterator[str]:
    return map(tidy, raw_lines(file, encoding))


def aligned(columns: list[tuple[object, Iterable[Any]]]) -> Iterator[tuple[Any, ...]]:
    """Zip named columns, and fail with every count if they differ in length."""
    rows = zip_longest(*(values for _, values in columns))
    for count, row in enumerate(rows):
        if None in row:
            counts = [count + (value is not None) for value in row]
            for rest in rows:
                counts = [total + (value is not None) for total, value in zip(counts, rest, strict=True)]
            sizes = ", ".join(f"{name} has {total:,}" for (name, _), total in zip(columns, counts, strict=True))
            raise DataError(f"Line counts differ: {sizes}.")
        yield row
