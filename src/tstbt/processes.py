"""Child processes that never outlive their parent, even when it is killed."""

import importlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tstbt.errors import RunError

_CLEAN_UP_SECONDS = 15


def shield_clean_up() -> None:
    """After one Ctrl-C, this process and those that it starts ignore further ones.

    A stage hears Ctrl-C from the terminal and again from `tstbt run`, which cannot know who else was told. The second
    must not cut short the cancelling of Slurm jobs. A library may swallow the interrupt, so an alarm repeats it.
    """

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, interrupt)
        signal.alarm(_CLEAN_UP_SECONDS)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)


def _exit_after(wait: Callable[[], Any]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def end_with_parent() -> None:
    """Call this first in a `multiprocessing` child. Ctrl-C is left to the parent."""
    parent = multiprocessing.parent_process()
    assert parent
    _exit_after(parent.join)


def call_in_new_process(function: Callable[..., Any], arguments: list[Any], cancelled: threading.Event) -> Any:
    """Arguments and result are JSON. Unlike `multiprocessing`, this never runs the caller's script again."""
    lifeline, held = os.pipe()
    command = [sys.executable, "-P", "-m", __name__, function.__module__, function.__name__, str(lifeline)]
    try:
        with tempfile.TemporaryFile() as request:
            request.write(json.dumps(arguments).encode())
            request.seek(0)
            child = subprocess.Popen(command, stdin=request, stdout=subprocess.PIPE, pass_fds=[lifeline])
        with child:
            while not cancelled.is_set():
                with suppress(subprocess.TimeoutExpired):
                    result, _ = child.communicate(timeout=0.5)
                    if child.returncode:
                        raise RunError(f"A helper process ended with status {child.returncode}.")
                    return json.loads(result)
            child.kill()
            raise InterruptedError
    finally:
        os.close(lifeline)
        os.close(held)


if __name__ == "__main__":
    _exit_after(lambda: os.read(int(sys.argv[3]), 1))
    json.dump(getattr(importlib.import_module(sys.argv[1]), sys.argv[2])(*json.load(sys.stdin)), sys.stdout)
