"""The `data` section: where text comes from and how it is cleaned."""

import codecs
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from tstbt.config.base import Count, Language, Name, Settings, Share, unknown_name

Column = str | Count
Format = Literal["text", "tsv", "csv", "jsonl", "tmx", "sgm", "xml"]


class Languages(Settings):
    source: Language = Field(description="The language translated from.")
    target: Language = Field(description="The language translated into.")

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.source == self.target:
            raise ValueError("the source and target languages must differ")
        return self


class File(Settings):
    """A bare string is short for `{path: ...}`."""

    path: Path | None = Field(None, description="A local file, relative to params.yaml.")
    url: str | None = Field(None, pattern=r"^https?://", description="A download.")
    checksum: str | None = Field(
        None,
        pattern=r"^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})$",
        description="`sha256:...` or `md5:...` of a download.",
    )
    member: str | None = Field(None, description="The name or pattern of a file inside a zip or tar archive.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        if isinstance(written, str) and "://" in written:
            raise ValueError("write a download as {url: ..., checksum: 'sha256:...'}")
        return {"path": written} if isinstance(written, str | Path) else written

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either `path` or `url`")
        if self.url and not self.checksum:
            raise ValueError("a download needs a `checksum`, so that every run reads the same bytes")
        return self

    def __str__(self) -> str:
        return f"{self.path or self.url}" + (f" ({self.member})" if self.member else "")


class Columns(Settings):
    """Each is a header name, a JSON key (`a.b` for a nested one) or a number from 1."""

    source: Column | None = Field(None, description="Source text.")
    target: Column | None = Field(None, description="Target text.")
    origin: Column | None = Field(None, description="The language in which the row was first written.")
    direction: Column | None = Field(
        None,
        description="The language of the `source` column, which is also the original; other rows are turned round.",
    )
    document: Column | None = Field(None, description="The document or conversation, for `share`.")


class Generated(Settings):
    part: Name = Field(description="Seeds the generator, so that each part draws other sentences.")
    size: Count = Field(description="Sentences to draw, before de-duplication.")


class Corpus(Settings):
    """Give `file`, or `source` and `target`, or one of `sacrebleu`, `mtdata` and `generated`."""

    file: File | None = Field(None, description="Monolingual text, or a table, TMX or WMT XML with both sides.")
    source: File | None = Field(None, description="The source side, as plain text or SGM.")
    target: list[File] = Field([], description="The target side. A test set may list several references.")
    sacrebleu: str | None = Field(None, description="One of sacreBLEU's test sets, such as `wmt18`.")
    mtdata: str | None = Field(None, description="An id from mtdata's index.")
    generated: Generated | None = Field(None, description="The demo's made-up English and German.")
    swapped: bool = Field(False, description="Take the `sacrebleu` set of the opposite direction, sides swapped.")
    format: Format | None = Field(None, description="Overrides the format that the file's ending names.")
    encoding: str = Field("utf-8", description="Nothing is guessed. XML declares its own.")
    columns: Columns | None = Field(None, description="For tables. By default, source then target.")
    header: bool | None = Field(None, description="Whether a table has a header row. True when columns are named.")
    delimiter: str | None = Field(None, min_length=1, max_length=1, description="For CSV, if not a comma.")
    origin: Language | None = Field(
        None, description="The original language of every segment that has no mark of its own."
    )
    origin_file: File | None = Field(None, description="One language code for each line.")
    share: tuple[Share, Share] | None = Field(
        None, description="Keep documents whose hash falls in this range: `[0, 0.9]` and `[0.9, 1]` never overlap."
    )

    @classmethod
    def expand(cls, written: Any) -> Any:
        if isinstance(written, str | Path):
            return {"file": written}
        if isinstance(written, dict) and not isinstance(written.get("target", []), list):
            return written | {"target": [written["target"]]}
        return written

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError as error:
            raise ValueError(str(error)) from None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [self.file, self.source, self.sacrebleu, self.mtdata, self.generated]
        if sum(kind is not None for kind in kinds) != 1 or bool(self.source) != bool(self.target):
            raise ValueError("give `file`, or `source` and `target`, or one of `sacrebleu`, `mtdata` and `generated`")
        if self.swapped and not self.sacrebleu:
            raise ValueError("`swapped` is for `sacrebleu` sets; for files, exchange `source` and `target`")
        if self.share and self.share[0] >= self.share[1]:
            raise ValueError("`share` runs from a lower to a higher number")
        return self

    @property
    def files(self) -> list[File]:
        return [file for file in (self.file, self.source, *self.target, self.origin_file) if file]

    @property
    def is_local(self) -> bool:
        return bool(self.file or self.source) and all(file.path for file in self.files)


class Role(Settings):
    corpora: list[Corpus] = Field(min_length=1, description="Read one after another. One corpus may be written inline.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        if isinstance(written, list):
            return {"corpora": written}
        if isinstance(written, str):
            return {"corpora": [written]}
        if isinstance(written, dict) and "corpora" not in written:
            own = {key: value for key, value in written.items() if key not in Corpus.model_fields}
            return own | {"corpora": [{key: value for key, value in written.items() if key not in own}]}
        return written

    @model_validator(mode="before")
    @classmethod
    def _check_inline_keys(cls, written: Any) -> Any:
        if isinstance(written, dict) and "corpora" not in written:
            valid = [*cls.model_fields, *Corpus.model_fields]
            for key in written:
                if key not in valid:
                    raise ValueError(unknown_name("key", str(key), valid))
        return written


class TrainingText(Role):
    limit: Count | None = Field(None, description="Keep a seeded sample of this many lines, after cleaning.")


class EvaluationText(Role):
    deduplicate: bool = Field(False, description="Keep only the first segment with each source.")
    out_of_domain: bool = Field(False, description="Report this test set apart from the average.")


class Domain(Settings):
    mono_source: TrainingText | None = Field(None, description="In-domain source text, for TST.")
    mono_target: TrainingText | None = Field(None, description="In-domain target text, for back-translation.")


class Cleaning(Settings):
    max_words: Count = Field(250, description="Longest line kept. In Chinese, 1.6 characters count as a word.")
    max_ratio: float = Field(3.0, ge=1, description="Largest ratio between the lengths of a pair's sides.")
    deduplicate: bool = Field(True, description="Keep only the first of equal lines or pairs.")


class Data(Settings):
    bitext: TrainingText = Field(description="Human translations.")
    dev: EvaluationText = Field(description="Chooses checkpoints, thresholds and sweep winners.")
    tests: dict[Name, EvaluationText] = Field(min_length=1, description="Test sets by name. Nothing is chosen on them.")
    mono_target: TrainingText | None = Field(None, description="Natural target text, for back-translation.")
    mono_source: TrainingText | None = Field(None, description="Natural source text, for TST and forward translation.")
    domains: dict[Name, Domain] = Field({}, description="Further monolingual text, by domain.")
    cleaning: Cleaning = Field(Cleaning(), description="Filters for bitext and monolingual text.")
    vocabulary: int = Field(32000, ge=300, le=65535, description="Pieces in the joint vocabulary, at most.")

    @field_validator("tests")
    @classmethod
    def _leave_room_for_the_average(cls, tests: dict[str, EvaluationText]) -> dict[str, EvaluationText]:
        if "average" in tests:
            raise ValueError("'average' names the mean over test sets; call this set something else")
        if all(test.out_of_domain for test in tests.values()):
            raise ValueError("at least one test set must be in domain")
        return tests
