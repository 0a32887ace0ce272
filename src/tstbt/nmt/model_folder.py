"""A model folder is self-contained: a CTranslate2 model, its subwords and this manifest."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from tstbt.errors import ModelError
from tstbt.files import read_json, write_json

FORMAT = 1
MANIFEST = "tstbt.json"
WEIGHTS = "checkpoint.pt"
DICTIONARY = "dict.txt"
TARGET_SUBWORDS = "target.model"
# The name and layout of a vocabulary map in CTranslate2.
SHORTLIST = "vmap.txt"
CURVE = "curve.json"
SUMMARY = "training.json"


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    source_language: str
    target_language: str
    max_pieces: int | None = None
    # Models converted by transformers expect the caller to close the source with this piece.
    source_suffix: list[str] = []
    # Faithful TST: a rewrite whose chrF against its input is lower than this is refused.
    min_similarity: float | None = None

    def save(self, folder: Path) -> None:
        write_json(folder / MANIFEST, self.model_dump())

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise ModelError(f"{folder} is not a tstbt model: it has no {MANIFEST}. `tstbt import-model` makes one.")
        stored = read_json(folder / MANIFEST)
        if stored["format"] > FORMAT:
            raise ModelError(f"{folder} has model format {stored['format']}, which needs a newer tstbt.")
        return cls(**stored)
