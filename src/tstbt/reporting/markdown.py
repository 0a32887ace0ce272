"""Markdown, as GitHub shows it."""

import re

from tstbt.reporting.document import Block, Cell, Document, Picture, Table

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~$&#]")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: {"<": "&lt;", ">": "&gt;"}.get(match[0], f"\\{match[0]}"), " ".join(text.split()))


def _cell(cell: Cell, indent: str) -> str:
    text = f"**{escape(cell.text)}**" if cell.bold else escape(cell.text)
    return indent * cell.indent + text + (f" {escape(cell.marks)}" if cell.marks else "")


def table(block: Table, indent: str = "&emsp;") -> str:
    groups = [title for title, span in block.groups for _ in range(span)] or [""] * len(block.header)
    rows = [
        [escape(f"{group} {title}") for group, title in zip(groups, block.header, strict=True)],
        [":--" if column < block.labels else "--:" for column in range(len(block.header))],
        *([_cell(cell, indent) for cell in row] for row in block.cells),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return f"{table(block)}\n\n{escape(block.caption)}"
    if isinstance(block, Picture):
        return f"![{escape(block.caption)}](figures/{block.name}.svg)\n\n{escape(block.caption)}"
    return escape(block)


def render(document: Document) -> str:
    parts = [f"# {escape(document.title)}", *(f"> {escape(note)}" for note in document.notes)]
    for section in document.sections:
        parts += [f"## {escape(section.title)}", *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"
