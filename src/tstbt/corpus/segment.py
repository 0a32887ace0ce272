"""The unit that every reader yields."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tstbt.errors import DataError


class Segment(NamedTuple):
    source: str
    targets: tuple[str, ...]
    origin: str = ""
    document: str = ""
    id: str = ""


@dataclass
class Faults:
    """Rows that cannot be read. Training text skips and counts them; a test set stops at the first."""

    strict: bool = False
    count: int = 0
    # Rows that are no fault, but are left out of monolingual text because they are translations.
    translated: int = 0
    places: list[str] = field(default_factory=list)

    def add(self, place: str) -> None:
        if self.strict:
            raise DataError(f"{place}.")
        self.count += 1
        if len(self.places) < 20:
            self.places.append(place)


def base_language(code: str) -> str:
    """`EN-US` and `en_GB` are both `en`."""
    return re.split(r"[-_]", code.strip().lower(), maxsplit=1)[0]


@cache
def _iso_639_3(name: str) -> str | None:
    from mtdata.iso import iso3_code

    return iso3_code(name, fail_error=False)


@cache
def is_language(code: str, wanted: str) -> bool:
    """`en`, `EN-US`, `eng` and `English` are all `en`. A region matters only where both name one."""
    (one, _, region), (other, _, wanted_region) = (
        c.strip().lower().replace("_", "-").partition("-") for c in (code, wanted)
    )
    if region and wanted_region and region != wanted_region:
        return False
    return one == other or (max(len(one), len(other)) > 2 and (_iso_639_3(one) or one) == (_iso_639_3(other) or other))


@cache
def is_marked(origin: str) -> bool:
    """Whether an origin names a language, and is not blank, `xx`, `unknown` or the like."""
    code = base_language(origin)
    if code in ("", "xx", "any", "und", "na"):
        return False
    return (len(code) == 2 and code.isalpha()) or _iso_639_3(code) is not None
