"""Adding to a .gitignore that may hold the user's own lines."""

from pathlib import Path

from tstbt.files import write_lines


def ignore_in_git(folder: Path, patterns: list[str]) -> None:
    path = folder / ".gitignore"
    present = path.read_text("utf-8").splitlines() if path.exists() else []
    write_lines(path, [*present, *(pattern for pattern in patterns if pattern not in present)])
