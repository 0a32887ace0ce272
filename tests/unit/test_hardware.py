import ctypes.util
import os
import subprocess
import sys

import pytest

from tstbt import hardware


def test_a_users_own_preload_is_left_alone(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", "")
    assert hardware.faster_allocator() == {}


def test_a_new_process_loads_the_faster_allocator(monkeypatch):
    if not os.environ.get("CI") and (hardware.gpus() or not ctypes.util.find_library("tcmalloc_minimal")):
        pytest.skip("needs tcmalloc and no GPU")
    monkeypatch.delenv("LD_PRELOAD", raising=False)
    command = [sys.executable, "-c", "print(open('/proc/self/maps').read())"]
    assert b"tcmalloc" in subprocess.check_output(command, env=os.environ | hardware.faster_allocator())
