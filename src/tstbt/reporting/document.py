"""A report as plain data. Every string in it is text; each renderer does its own escaping."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    marks: str = ""
    indent: int = 0


@dataclass(frozen=True)
class Table:
    """`groups` spans the header with (title, columns). The first `labels` columns are text, the rest numbers."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[Any]]
    groups: list[tuple[str, int]] = field(default_factory=list)
    labels: int = 1

    @property
    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(_shown(cell)) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    figure: Any


Block = str | Table | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    title: str
    notes: list[str]
    sections: list[Section]

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]


def _shown(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if type(value) is int else str(value)


def fixed(value: float | None, digits: int = 1, sign: str = "") -> str | None:
    return None if value is None else f"{value:{sign}.{digits}f}"
