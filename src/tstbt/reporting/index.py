"""reports/README.md: the verdicts of every experiment on one page."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from tstbt import progress
from tstbt.files import read_json, write_text
from tstbt.reporting import markdown
from tstbt.reporting.verdicts import verdict_table

HEADER = "<!-- Generated from each report's overview.json. Delete this line to keep your own text here. -->\n"


def _entry(folder: str, overview: dict[str, Any]) -> list[str]:
    missing = ", ".join(overview["not_computed"])
    return [
        f"## [{markdown.escape(overview['title'])}]({quote(folder)}/report.md)",
        *(f"> {markdown.escape(note)}" for note in overview["notes"]),
        markdown.escape(overview["scale"]),
        markdown.table(verdict_table(overview["verdicts"])) if overview["verdicts"] else "",
        markdown.escape(overview["basis"] + f" Not computed: {missing}." * bool(missing)),
        *map(markdown.escape, overview["warnings"]),
    ]


def write_index(reports: Path, lock: Path) -> None:
    """Real text comes before generated text. A README that someone wrote is left alone."""
    index = reports / "README.md"
    with FileLock(lock):
        if index.exists() and index.read_bytes().splitlines()[:1] != HEADER.encode().splitlines():
            return
        entries = []
        for path in reports.glob("*/overview.json"):
            try:
                overview = read_json(path)
                entries.append((overview["generated"], path.parent.name, _entry(path.parent.name, overview)))
            except (ValueError, KeyError, TypeError):
                progress.say(f"{path} is damaged, so {index} leaves it out. Run that experiment again.")
        parts = ["# Reports", *(part for *_, entry in sorted(entries) for part in entry if part)]
        write_text(index, HEADER + "\n" + "\n\n".join(parts) + "\n")
