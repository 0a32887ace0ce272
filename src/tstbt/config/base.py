"""What all settings share: frozen, strict about keys, and safe to use in names."""

from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

# Names reach shell commands and file names, so they hold nothing that either would interpret.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9+_.-]*$", max_length=80, coerce_numbers_to_str=True)]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}([-_][A-Za-z0-9]{2,8})?$")]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(gt=0)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


def unknown_name(kind: str, name: str, valid: list[str]) -> str:
    nearest = get_close_matches(name, valid, n=1, cutoff=0)
    return f"unknown {kind} '{name}'" + (f"; the nearest valid one is '{nearest[0]}'" if nearest else "")


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False, protected_namespaces=()
    )

    @classmethod
    def expand(cls, written: Any) -> Any:
        """Turn a short form into the full mapping."""
        return written

    @model_validator(mode="before")
    @classmethod
    def _expand_and_check_keys(cls, written: Any) -> Any:
        values = cls.expand(written)
        if isinstance(values, dict):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(unknown_name("key", str(key), list(cls.model_fields)))
        return values

    def changed(self, changes: dict[str, Any]) -> Self:
        """A validated copy. Values that were never set still follow their defaults."""
        return self.model_validate(self.model_dump(exclude_unset=True) | changes)
