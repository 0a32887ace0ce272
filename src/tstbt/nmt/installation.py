"""fairseq cannot be a declared dependency, so its absence needs a message of its own."""

import shlex
import sys
from importlib.util import find_spec

from tstbt.errors import ModelError


def require_fairseq() -> None:
    if find_spec("fairseq") is None:
        raise ModelError(
            "fairseq is not installed. It needs a C++ compiler; install it with:\n"
            f"  {shlex.quote(sys.executable)} -m pip install --no-deps fairseq==0.12.2"
        )
