"""The unit that every reader yields."""

import re
from dataclasses import dataclass, field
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


def is_language(code: str, wanted: str) -> bool:
    """A region matters only where both codes name one."""
    code, wanted = (text.strip().lower().replace("_", "-") for text in (code, wanted))
    return code == wanted or base_language(code) == wanted or code == base_language(wanted)
