"""The settings page, written from the schema."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from tstbt.config.base import Settings
from tstbt.config.method import ARCHITECTURES, Training
from tstbt.config.params import Params

_INTRODUCTION = """# Settings

Every key of `params.yaml`, as printed by `tstbt settings`. The file is YAML 1.2, paths are relative to it, and an
unknown key is an error. A system's or helper's `training` and `mix` take the keys of
[Training](#training) and [Mix](#mix).
"""


def _inside(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _inside(argument)


def _sections_of(name: str, field: FieldInfo) -> list[type[Settings]]:
    kinds = [Training] if name == "training" else _inside(field.annotation)
    return [
        kind for kind in kinds if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Settings)
    ]


def _row(owner: type[Settings], name: str, field: FieldInfo) -> str:
    if field.is_required():
        default = "by architecture" if owner is Training else "required"
    else:
        is_empty = isinstance(field.default, Settings) or field.default in (None, "", [], {})
        default = "" if is_empty else f"`{json.dumps(field.default).strip(chr(34))}`"
    choices = [value for kind in _inside(field.annotation) if get_origin(kind) is Literal for value in get_args(kind)]
    meaning = [
        str(field.description),
        f"One of {', '.join(f'`{choice}`' for choice in choices)}." * (len(choices) > 1),
        *(f"See [{kind.__name__}](#{kind.__name__.lower()})." for kind in _sections_of(name, field)),
    ]
    return f"| `{name}` | {default} | {' '.join(filter(None, meaning))} |"


def settings_page() -> str:
    lines = [_INTRODUCTION]
    sections: list[type[Settings]] = [Params]
    for section in sections:
        lines += [f"## {section.__name__}\n", *([f"{section.__doc__}\n"] if section.__doc__ else [])]
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]
        for name, field in section.model_fields.items():
            lines.append(_row(section, name, field))
            sections += [kind for kind in _sections_of(name, field) if kind not in sections]
        lines.append("")
    lines += ["## Architectures\n", f"| Key | {' | '.join(ARCHITECTURES)} |", "|---" * (len(ARCHITECTURES) + 1) + "|"]
    for key in (key for key in Training.model_fields if key in ARCHITECTURES["base"]):
        lines.append(f"| `{key}` | {' | '.join(json.dumps(values[key]) for values in ARCHITECTURES.values())} |")
    return "\n".join(lines)
