"""A document as files: Markdown, one self-contained HTML page, LaTeX tables, figures and CSV."""

import base64
import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from tstbt.files import create, write_text
from tstbt.reporting import latex, markdown
from tstbt.reporting.document import Document, Picture, Table


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9+]+", "-", text).strip("-") or "set"


def _spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return float(f"{value:.10g}") if isinstance(value, float) else value


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with create(path) as file:
        csv.writer(file, lineterminator="\n").writerows([map(_spreadsheet_safe, row) for row in (header, *rows)])


def write_page(document: Document, path: Path, pictures: dict[str, str] | None = None) -> None:
    source = Path(__file__).with_name("page.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    write_text(path, template.render(document=document, pictures=pictures))


def write_document(document: Document, folder: Path, caption_prefix: str = "", origin: str = "") -> None:
    """`caption_prefix` and `origin` travel with each LaTeX table, which will be pasted far from the report's notes."""
    pictures = {}
    for block in document.blocks:
        if isinstance(block, Table):
            write_text(
                folder / "tables" / f"{block.name}.tex", latex.comment(origin) + latex.table(block, caption_prefix)
            )
        elif isinstance(block, Picture):
            from tstbt.reporting.drawing import save

            if caption_prefix:
                block.figure.suptitle(caption_prefix.strip(". "), fontsize="small", color="grey")
            pictures[block.name] = base64.b64encode(save(block.figure, folder / "figures", block.name)).decode()
    write_text(folder / "report.md", markdown.render(document))
    write_text(folder / "report.tex", latex.render(document))
    write_page(document, folder / "report.html", pictures)
