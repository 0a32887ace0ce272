"""Settings of training, decoding and the back-translation variants."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from tstbt.config.base import Count, Settings, unknown_name
from tstbt.config.names import REWRITE_BEAM

# One point for each validation.
Curve = list[dict[str, float]]

_PAPER = {
    "layers": 6,
    "pre_norm": False,
    "learning_rate": 7e-4,
    "warmup": 4000,
    "batch_tokens": 4096,
    "batches_per_update": 8,
    "max_updates": 300_000,
    "validate_every": 2000,
    "patience": 10,
    "threads": 8,
}
_SMALL = {"layers": 2, "heads": 4, "pre_norm": True, "batches_per_update": 1, "threads": 1}
ARCHITECTURES: dict[str, dict[str, Any]] = {
    "big": _PAPER | {"width": 1024, "feed_forward": 4096, "heads": 16},
    "base": _PAPER | {"width": 512, "feed_forward": 2048, "heads": 8},
    "small": _SMALL
    | {"width": 128, "feed_forward": 256, "learning_rate": 7e-3, "warmup": 300, "batch_tokens": 1536}
    | {"max_updates": 20_000, "validate_every": 150, "patience": 3},
    "tiny": _SMALL
    | {"width": 64, "feed_forward": 128, "learning_rate": 8e-3, "warmup": 100, "batch_tokens": 1024}
    | {"max_updates": 2000, "validate_every": 100, "patience": 2},
}


class Training(Settings):
    """`architecture` supplies every value that has no default here."""

    architecture: str = Field("base", description="`big` and `base` are the paper's; `small` and `tiny` suit a CPU.")
    width: Count = Field(description="Embedding size.")
    feed_forward: Count = Field(description="Feed-forward size.")
    layers: Count = Field(description="Layers in the encoder, and in the decoder.")
    heads: Count = Field(description="Attention heads.")
    pre_norm: bool = Field(description="Normalise before each block rather than after it.")
    dropout: float = Field(0.1, ge=0, lt=1, description="On embeddings and block outputs.")
    label_smoothing: float = Field(0.1, ge=0, lt=1, description="Probability spread over the other pieces.")
    learning_rate: float = Field(gt=0, description="Peak of the inverse square root schedule.")
    warmup: Count = Field(description="Updates until the peak.")
    batch_tokens: Count = Field(description="Pieces in one batch, padding included.")
    batches_per_update: Count = Field(description="Batches in one update, shared out among the GPUs.")
    max_updates: Count = Field(description="Upper limit, should early stopping not come first.")
    validate_every: Count = Field(description="Updates between measurements of dev perplexity.")
    patience: Count = Field(description="Stop after this many measurements without progress.")
    min_improvement: float = Field(
        0, ge=0, lt=1, description="Relative fall in dev perplexity that counts as progress."
    )
    average_best: Count = Field(1, description="Average this many checkpoints with the lowest dev perplexity.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="`auto` is fp16 on a GPU, and bf16 products on a CPU that has them."
    )
    threads: Count = Field(description="CPU threads of one training. Results depend on it, so it is no run option.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        name = str(written.get("architecture", "base"))
        if name not in ARCHITECTURES:
            raise ValueError(unknown_name("architecture", name, list(ARCHITECTURES)))
        return ARCHITECTURES[name] | written

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of {self.heads} heads")
        return self


class Mix(Settings):
    ratio: float | None = Field(None, gt=0, description="Back-translated pairs for each bitext pair. By default, all.")
    ft_ratio: float | None = Field(None, gt=0, description="The same for forward-translated pairs.")
    upsample: Count = Field(1, description="Copies of the bitext in an epoch that also has synthetic pairs.")


class Search(Settings):
    """How one model decodes."""

    beam: Count = 5
    sampling: bool = False
    top_k: int = Field(0, ge=0)
    quantised: bool = False
    shard_lines: Count = 50_000


class Decoding(Settings):
    beam: Count = Field(5, description="Beam for synthetic data.")
    rewrite_beam: Count = Field(REWRITE_BEAM, description="Beam for style transfer. Faithful TST uses at least 5.")
    test_beam: Count = Field(5, description="Beam for test sets, which are always decoded in float32.")
    top_k: int = Field(0, ge=0, description="Sample among this many pieces; 0 is the full distribution.")
    quantised: bool = Field(
        True, description="Synthetic data in int8 (CPU) or fp16 (GPU), searching only pieces seen in training targets."
    )
    shard_lines: Count = Field(50_000, description="Lines in one resumable, separately seeded shard.")

    def synthetic(self, *, sampling: bool = False, rewrite: bool = False) -> Search:
        return Search(
            beam=1 if sampling else self.rewrite_beam if rewrite else self.beam,
            sampling=sampling,
            top_k=self.top_k if sampling else 0,
            quantised=self.quantised,
            shard_lines=self.shard_lines,
        )

    def tests(self) -> Search:
        return Search(beam=self.test_beam)


class Transfer(Settings):
    drop_least_similar: float = Field(0.1, ge=0, lt=1, description="Share of round trips dropped, by chrF.")
    faithful_drop_least_similar: float = Field(0.5, ge=0, lt=1, description="The same for faithful TST.")
    faithful_max_loss: float = Field(
        0.5, ge=0, description="chrF against the human source that faithful TST may lose on dev."
    )
