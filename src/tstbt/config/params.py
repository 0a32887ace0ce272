"""The whole of params.yaml."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from tstbt.config.analysis import Evaluation, Execution, Style, Sweep
from tstbt.config.base import Name, Seed, Settings, unknown_name
from tstbt.config.data import Data, Languages, TrainingText
from tstbt.config.method import Decoding, Mix, Training, Transfer
from tstbt.config.names import Variant
from tstbt.errors import SettingsError

Overrides = dict[str, Any]


class ExistingModel(Settings):
    """A bare string is short for `{path: ...}`."""

    path: Path = Field(description="A tstbt or CTranslate2 model folder, or a fairseq checkpoint.")
    subwords: Path | None = Field(None, description="The SentencePiece model of a checkpoint, or of a bare folder.")
    dictionary: Path | None = Field(None, description="A checkpoint's fairseq dictionary.")
    target_subwords: Path | None = Field(None, description="If the output side has its own.")
    target_dictionary: Path | None = Field(None, description="If the output side has its own.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        return {"path": written} if isinstance(written, str | Path) else written

    @model_validator(mode="after")
    def _checkpoint_is_complete(self) -> Self:
        if self.path.suffix == ".pt" and not (self.subwords and self.dictionary):
            raise ValueError("a fairseq checkpoint needs `subwords` and `dictionary`")
        return self


class Helper(Settings):
    training: Overrides = Field({}, description="Changes to the top-level `training`.")
    existing: ExistingModel | None = Field(None, description="Use this model and train none.")


class Helpers(Settings):
    forward: Helper = Field(Helper(), description="S2T, for round trips and forward translation.")
    reverse: Helper = Field(Helper(), description="T2S, for back-translation.")
    tst: Helper = Field(Helper(), description="The style transfer models. `existing` replaces the cascaded one.")


class System(Settings):
    bt: Variant | None = Field(None, description="Back-translation variant.")
    tst: Literal["cascade", "direct", "faithful"] | None = Field(None, description="Style transfer variant.")
    ft: bool = Field(False, description="Add forward translations.")
    domain: Name | None = Field(None, description="Back-translate this domain's text.")
    tst_domain: Name | None = Field(None, description="Train TST on this domain's text.")
    tst_model: ExistingModel | None = Field(None, description="Another experiment's cascaded TST model.")
    back_translations: TrainingText | None = Field(None, description="Ready-made synthetic pairs, in any format.")
    outputs: dict[Name, Path] = Field({}, description="An outside system: its translation of each test set.")
    training: Overrides = Field({}, description="Changes to the top-level `training`.")
    mix: Overrides = Field({}, description="Changes to the top-level `mix`.")
    seeds: list[Seed] | None = Field(None, min_length=1, description="Replaces the top-level `seeds`.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        return {} if written is None else written

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.outputs and self.model_fields_set != {"outputs"}:
            raise ValueError("a system with `outputs` is not trained here, so it takes no other key")
        for key, needed in (("tst", "bt"), ("domain", "bt"), ("back_translations", "bt"), ("tst_domain", "tst")):
            if getattr(self, key) and not getattr(self, needed):
                raise ValueError(f"`{key}` needs `{needed}`")
        if self.tst_model and self.tst != "cascade":
            raise ValueError("`tst_model` needs `tst: cascade`")
        if self.back_translations and (self.tst == "direct" or self.domain):
            raise ValueError("`back_translations` goes with neither `tst: direct` nor `domain`")
        return self

    @property
    def recipe(self) -> tuple[Any, ...]:
        """What a system shares with its TST twin."""
        return self.bt, self.ft, self.domain, self.back_translations


class Params(Settings):
    format: Literal[1] = Field(1, description="Version of this file's format.")
    name: Name = Field(description="Names the report folder and the MLflow experiment.")
    note: str = Field("", description="Shown at the top of the report and in MLflow: credit the data here.")
    languages: Languages = Field(description="The direction of the systems.")
    data: Data = Field(description="The text.")
    systems: dict[Name, System] = Field(min_length=1, description="The rows of the table, by name.")
    seed: Seed = Field(1, description="Seeds sampling of data, noise and the helper models.")
    seeds: list[Seed] = Field([1], min_length=1, description="Each system is trained once for each.")
    training: Overrides = Field({}, description="For every model, unless changed for a system or helper.")
    mix: Mix = Field(Mix(), description="How much synthetic data a system sees.")
    helpers: Helpers = Field(Helpers(), description="The models that make synthetic data.")
    decoding: Decoding = Field(Decoding(), description="Search.")
    noise: dict[Name, float] = Field(
        {}, description="For noised BT, on words: `delete` (0.1), `blank` (0.1) and `shuffle` (3 places at most)."
    )
    transfer: Transfer = Field(Transfer(), description="For TST.")
    evaluation: Evaluation = Field(Evaluation(), description="Metrics and statistics.")
    style: Style | None = Field(None, description="The style analysis. `{}` switches it on.")
    sweeps: dict[Name, Sweep] = Field({}, description="Optuna studies by name.")
    execution: Execution = Field(Execution(), description="Where stages run.")

    def training_with(self, overrides: Overrides) -> Training:
        return Training.model_validate(self.training | overrides)

    def seeds_of(self, system: System) -> list[int]:
        return list(dict.fromkeys(system.seeds or self.seeds))

    @model_validator(mode="after")
    def _cross_check(self) -> Self:
        validated(Training, self.training, "training")
        for role, helper in self.helpers:
            validated(Training, self.training | helper.training, f"helpers.{role}.training")
        for name, system in self.systems.items():
            validated(Training, self.training | system.training, f"systems.{name}.training")
            validated(Mix, self.mix.model_dump() | system.mix, f"systems.{name}.mix")
            for domain in (system.domain, system.tst_domain):
                if domain and domain not in self.data.domains:
                    raise ValueError(f"systems.{name}: {unknown_name('domain', domain, list(self.data.domains))}")
            if system.outputs and set(system.outputs) != set(self.data.tests):
                raise ValueError(f"systems.{name}.outputs: give one file for each of {', '.join(self.data.tests)}")
        if len({name.lower() for name in self.systems}) < len(self.systems):
            raise ValueError("systems: names that differ only in case would share a folder on some disks")
        trained = [name for name, system in self.systems.items() if not system.outputs]
        for name, sweep in self.sweeps.items():
            for swept in sweep.systems:
                if swept not in trained:
                    raise ValueError(f"sweeps.{name}: {unknown_name('trained system', swept, trained)}")
        return self


def validated(schema: type[Settings], values: Any, where: str = "") -> Any:
    """Validate, and word each fault as `key.path: cause`."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
            cause = fault["msg"].removeprefix("Value error, ")
            faults.append(f"{key}: {cause}" if key else cause)
        raise SettingsError("\n".join(faults)) from None


def load_params(path: Path) -> Params:
    try:
        # YAML 1.2, as DVC reads it: `no` is Norwegian and `7e-4` is a number.
        return validated(Params, YAML(typ="safe", pure=True).load(path.read_bytes()))
    except FileNotFoundError:
        raise SettingsError(f"{path} does not exist. `tstbt init DIR` starts a project.") from None
    except (YAMLError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from None
