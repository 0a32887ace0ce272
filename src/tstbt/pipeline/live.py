"""Learning curves in MLflow while a model trains. The publish stage completes the same runs later."""

import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tstbt.files import read_json
from tstbt.nmt.model_folder import CURVE
from tstbt.pipeline.layout import project_root

# A training that is over sooner never pays for importing MLflow.
INTERVAL_SECONDS = 60.0


@contextmanager
def live_curve(experiment: str, model: str, key: str, scratch: Path, helper: bool) -> Iterator[None]:
    finished = threading.Event()

    def mirror() -> None:
        while not finished.wait(INTERVAL_SECONDS):
            try:
                from tstbt.tracking.runs import show_progress

                if (scratch / CURVE).exists():
                    show_progress(project_root(), experiment, model, key, read_json(scratch / CURVE), helper)
            except Exception:
                # Tracking must never cost a training. Publishing reports a dead server.
                traceback.print_exc()

    thread = threading.Thread(target=mirror, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join(timeout=10)
