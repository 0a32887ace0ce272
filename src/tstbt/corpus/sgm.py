"""WMT's SGM. It is not XML: a bare `&` or `<` is text, and entities stay as sacreBLEU leaves them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tstbt.config.data import File
from tstbt.corpus.lines import raw_lines
from tstbt.corpus.markup import read_wmt_part
from tstbt.corpus.segment import Segment
from tstbt.corpus.text import tidy
from tstbt.errors import DataError

Key = tuple[str, str]
_ELEMENT = re.compile(r"<doc\b([^>]*)>|<seg\b([^>]*?)(?:/>|>(.*?)</seg\s*>)", re.IGNORECASE | re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(text)}


def read_sgm(file: File, encoding: str = "utf-8", part: str = "src") -> list[dict[Key, Segment]]:
    """Segments by document and id, with their text as `source`. Repeated documents are further versions.

    WMT XML that stands in for one side is read too, and `part` says which of its elements.
    """
    content = "".join(raw_lines(file, encoding))
    if re.search(r"<dataset\b", content):
        return read_wmt_part(file, part)
    versions: defaultdict[str, dict[Key, Segment]] = defaultdict(dict)
    seen: defaultdict[str, int] = defaultdict(int)
    document, origin, version = "", "", "0"
    for match in _ELEMENT.finditer(content):
        if match[1] is not None:
            attributes = _attributes(match[1])
            document, origin = attributes.get("docid", ""), attributes.get("origlang", "")
            version = str(seen[document])
            seen[document] += 1
            continue
        key = document, _attributes(match[2]).get("id", "")
        text = match[3] or ""
        if key in versions[version] or re.search(r"<seg\b", text, re.IGNORECASE):
            raise DataError(f"{file}: segment {key[1]} of document '{key[0]}' is repeated or never closed.")
        versions[version][key] = Segment(tidy(text), (), origin, *key)
    if not versions:
        raise DataError(f"{file} holds no <seg> element.")
    return list(versions.values())


def texts_in_order(version: dict[Key, Segment], keys: list[Key], file: File) -> list[str]:
    for document, number in (*(key for key in keys if key not in version), *sorted(version.keys() - set(keys))):
        raise DataError(
            f"{file} has {len(version):,} segments and the source has {len(keys):,}; "
            f"only one of them has segment {number} of document '{document}'."
        )
    return [version[key].source for key in keys]


def read_sgm_pairs(source: File, references: list[File], encoding: str) -> Iterator[Segment]:
    sources, *repeats = read_sgm(source, encoding)
    if repeats:
        raise DataError(f"{source} repeats document '{next(iter(repeats[0]))[0]}'.")
    keys = list(sources)
    columns = [
        texts_in_order(version, keys, file) for file in references for version in read_sgm(file, encoding, "ref")
    ]
    for segment, *targets in zip(sources.values(), *columns, strict=True):
        yield segment._replace(targets=tuple(targets))
