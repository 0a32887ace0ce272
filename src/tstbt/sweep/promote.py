"""Writing a sweep's winner into params.yaml. Only the system's own entry is rewritten; every other byte stays."""

import io
import textwrap
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from tstbt.config.params import load_params
from tstbt.errors import SettingsError
from tstbt.files import replacing
from tstbt.sweep.points import Point


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 16
    yaml.indent(sequence=4, offset=2)
    return yaml


def _flow(values: object) -> CommentedMap:
    made = CommentedMap(values or {})
    made.fa.set_flow_style()
    return made


def _with_point(text: str, system: str, point: Point) -> str:
    document = _yaml().load(text)
    entry = document["systems"][system]
    if entry is None or entry.anchor.value:
        # Changing an anchored entry in place would change every system that shares it.
        entry = document["systems"][system] = _flow(entry)
    for key, value in point.items():
        section, _, name = key.partition(".")
        if section not in dict(entry.non_merged_items()) or entry[section].anchor.value:
            entry[section] = _flow(entry.get(section))
        entry[section][name] = value
    out = io.StringIO()
    _yaml().dump(document, out)
    return out.getvalue()


def _entry_lines(text: str, system: str) -> slice | None:
    """The lines of one system, if `systems` is written as a block."""
    systems, lines = _yaml().load(text)["systems"], text.splitlines()
    if systems.fa.flow_style():
        return None
    start, column = systems.lc.key(system)
    end = start + 1
    for number in range(start + 1, len(lines)):
        if lines[number].strip() and not lines[number].lstrip().startswith("#"):
            if len(lines[number]) - len(lines[number].lstrip()) <= column:
                break
            end = number + 1
    return slice(start, end)


def promote(path: Path, system: str, point: Point) -> None:
    path = path.resolve()
    before, text = load_params(path), path.read_text("utf-8-sig")
    redumped = _with_point(text, system, point)
    candidates = [redumped]
    if (old := _entry_lines(text, system)) and (new := _entry_lines(redumped, system)):
        lines = text.splitlines(keepends=True)
        indent = " " * (len(lines[old.start]) - len(lines[old.start].lstrip()))
        lines[old] = [textwrap.indent(textwrap.dedent("".join(redumped.splitlines(keepends=True)[new])), indent)]
        candidates.insert(0, "".join(lines))
    newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    with replacing(path) as partial:
        for candidate in candidates:
            partial.write_text(candidate, "utf-8", newline=newline)
            try:
                after = load_params(partial)
            except SettingsError:
                continue
            if after.model_copy(update={"systems": after.systems | {system: before.systems[system]}}) == before:
                return
        raise SettingsError(f"{path}: {system} cannot be changed alone. Set {point} there by hand.")
