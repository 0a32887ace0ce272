"""A hash of the code that a stage runs: its module and all that this imports from tstbt, less comments and layout."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tstbt.files import content_digest, value_digest

_PACKAGE = Path(__file__).parents[1]
# Settings reach a stage as values in its spec, and the rest cannot change a result.
_NEUTRAL = ("tstbt.config", "tstbt.errors", "tstbt.progress", "tstbt.hardware", "tstbt.processes")


def _source(module: str) -> Path | None:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def structure(node: Any) -> Any:
    """The syntax tree without docstrings, in a form that Python 3.11 and 3.12 agree on."""
    if isinstance(node, ast.JoinedStr):
        return [structure(part) for part in node.values if getattr(part, "value", None) != ""]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value is not None and value != [])
        return [type(node).__name__, *([name, structure(value)] for name, value in fields if name != "type_ignores")]
    if isinstance(node, list):
        return [
            structure(one) for one in node if not (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))
        ]
    return ascii(node)


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule.startswith("tstbt.") and _source(submodule) else str(node.module)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    source = _source(module)
    assert source, module
    tree = ast.parse(source.read_bytes())
    # Templates and tables beside the module count as code if the module names them.
    texts = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    resources = [
        content_digest(file) for file in sorted(source.parent.iterdir()) if file.name in texts and file.is_file()
    ]
    imported = [name for name in _imports(tree) if name.startswith("tstbt.") and not name.startswith(_NEUTRAL)]
    return value_digest([structure(tree), resources]), imported


@cache
def fingerprint(module: str) -> str:
    digests: dict[str, str] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in digests:
            digests[name], imported = _read(name)
            waiting += imported
    return value_digest(digests)
