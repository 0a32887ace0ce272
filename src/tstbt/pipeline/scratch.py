"""A locked folder in which a stage works, keyed by spec and inputs, so that a rerun resumes from its own work."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tstbt import progress
from tstbt.files import read_json, write_json

_CLOCK_SECONDS = 30


@dataclass(frozen=True)
class Scratch:
    folder: Path

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def record(self) -> Path:
        """Exists once `out` is complete."""
        return self.folder / "record.json"

    def _lock(self) -> FileLock:
        return FileLock(self.folder.with_suffix(".lock"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = self._lock()
        try:
            lock.acquire(timeout=1)
        except Timeout:
            progress.say(f"Another process is working on {self.folder.parent.name}. Waiting for it.")
            lock.acquire()
        try:
            self.work.mkdir(parents=True, exist_ok=True)
            yield
        finally:
            lock.release()

    def is_busy(self) -> bool:
        try:
            with self._lock().acquire(blocking=False):
                return False
        except Timeout:
            return True

    def remove_if_idle(self) -> None:
        with suppress(Timeout), self._lock().acquire(blocking=False):
            # The record goes first, or a kill here would leave a partial out that looks complete.
            self.record.unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def seconds(self) -> float:
        clock = self.folder / "seconds.json"
        return read_json(clock) if clock.exists() else 0

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Add to `seconds`, often enough that the time of a killed attempt counts too."""
        start, finished = time.monotonic() - self.seconds, threading.Event()

        def keep_time() -> None:
            over = False
            while not over:
                over = finished.wait(_CLOCK_SECONDS)
                with suppress(OSError):
                    write_json(self.folder / "seconds.json", round(time.monotonic() - start, 1))

        clock = threading.Thread(target=keep_time, daemon=True)
        clock.start()
        try:
            yield
        finally:
            finished.set()
            clock.join()


def scratches(stage_folder: Path) -> list[Scratch]:
    return [Scratch(folder) for folder in sorted(stage_folder.glob("*")) if folder.is_dir()]


def remove_finished(root: Path) -> None:
    """For when dvc.lock has recorded every stage. Until then, a finished scratch spares a rerun."""
    for stage_folder in root.glob("*"):
        for scratch in scratches(stage_folder):
            if scratch.record.exists():
                scratch.remove_if_idle()
