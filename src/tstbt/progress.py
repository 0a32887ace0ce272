"""Progress bars that reach the terminal while library noise goes to a log file."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

_terminal: TextIO | None = None
_label = ""


class _LoggedBar(tqdm):
    """Whole lines, for output that goes to a file."""

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg != "":
            print(self, file=self.fp)
        return False


def bar(description: str, items: Iterable[Any] | None = None, *, unit: str = "lines", **options: Any) -> tqdm:
    """A bar with an estimate, shown once the work has taken a few seconds."""
    stream = _terminal or sys.stderr
    interval = 0.5 if stream.isatty() else 60
    return (tqdm if stream.isatty() else _LoggedBar)(
        items,
        desc=f"{_label}{description}",
        unit=f" {unit}",
        file=stream,
        delay=max(2, interval),
        mininterval=interval,
        maxinterval=2 * interval,
        dynamic_ncols=True,
        leave=False,
        **options,
    )


def say(message: str) -> None:
    tqdm.write(_label + message, file=_terminal or sys.stderr)


@contextmanager
def noise_to(log: Path) -> Iterator[None]:
    """Append everything printed, by C++ libraries too, to `log`. `bar` and `say` get through, under its name."""
    global _terminal, _label
    log.parent.mkdir(parents=True, exist_ok=True)
    sys.stdout.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with log.open("ab") as file, os.fdopen(os.dup(2), "w", buffering=1) as terminal:
        _terminal, _label = terminal, f"{log.stem}: "
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
        try:
            yield
        finally:
            _terminal, _label = None, ""
            try:
                sys.stdout.flush()
            finally:
                for descriptor, original in saved.items():
                    os.dup2(original, descriptor)
                    os.close(original)
