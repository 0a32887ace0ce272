"""A dev or test set, and its original and reverse halves."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tstbt.config.data import Languages
from tstbt.corpus.segment import Segment, is_language, is_marked
from tstbt.files import read_json, write_json, write_lines


@dataclass(frozen=True)
class HeldOut:
    segments: list[Segment]
    languages: Languages
    notes: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[str]:
        return [segment.source for segment in self.segments]

    @property
    def references(self) -> list[tuple[str, ...]]:
        return [segment.targets for segment in self.segments]

    def splits(self) -> dict[str, list[int]]:
        """Rows of each split that has any. Original text was first written in the source language; reverse was not."""
        splits: dict[str, list[int]] = {"all": list(range(len(self.segments))), "original": [], "reverse": []}
        for row, segment in enumerate(self.segments):
            if is_marked(segment.origin):
                splits["original" if is_language(segment.origin, self.languages.source) else "reverse"].append(row)
        origins = {segment.origin for segment in self.segments}
        if not any(is_language(origin, code) for origin in origins for _, code in self.languages):
            return {"all": splits["all"]}
        return {name: rows for name, rows in splits.items() if rows}

    def explain_splits(self) -> str | None:
        splits = self.splits()
        if len(splits) == 1:
            return "only All is reported, because no segment is marked as first written in either language"
        for half in ("original", "reverse"):
            if half not in splits:
                return f"there is no {half} half, because every marked segment belongs to the other one"
        unmarked = len(self.segments) - len(splits["original"]) - len(splits["reverse"])
        return f"{unmarked:,} segments have no original language and count only under All" if unmarked else None

    def save(self, folder: Path) -> None:
        write_lines(folder / "source.txt", self.sources)
        write_lines(folder / "target.txt", (targets[0] for targets in self.references))
        write_json(
            folder / "set.json",
            {"languages": self.languages.model_dump(), "notes": self.notes, "segments": self.segments},
        )

    @classmethod
    def load(cls, folder: Path) -> "HeldOut":
        stored = read_json(folder / "set.json")
        segments = [Segment(source, tuple(targets), *rest) for source, targets, *rest in stored["segments"]]
        return cls(segments, Languages(**stored["languages"]), stored["notes"])


def load_sets(folder: Path) -> dict[str, HeldOut]:
    return {name: HeldOut.load(folder / name) for name in read_json(folder / "counts.json")}


def sentences_in(folders: Iterable[Path]) -> set[str]:
    segments = [segment for folder in folders for held in load_sets(folder).values() for segment in held.segments]
    return {text for segment in segments for text in (segment.source, *segment.targets)} - {""}
