"""Child processes that never outlive their parent, even when it is killed."""

import multiprocessing
import os
import signal
import threading


def end_with_parent() -> None:
    """Call this first in a `multiprocessing` child. Ctrl-C is left to the parent."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
