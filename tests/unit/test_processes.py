import subprocess
import sys

PREAMBLE = """
import signal, subprocess, time
from tstbt import processes
signal.signal(signal.SIGINT, signal.default_int_handler)
processes._CLEAN_UP_SECONDS = 1
processes.shield_clean_up()
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted", flush=True)
"""


def said_after_ctrl_c(script):
    return subprocess.run([sys.executable, "-c", PREAMBLE + script], capture_output=True, text=True).stdout.split()


def test_a_second_ctrl_c_stops_neither_the_clean_up_nor_its_commands():
    script = """
signal.alarm(0)
signal.raise_signal(signal.SIGINT)
subprocess.run(["sh", "-c", "kill -INT $$; echo cancelled"])
"""
    assert said_after_ctrl_c(script) == ["interrupted", "cancelled"]


def test_a_stage_that_swallowed_ctrl_c_is_interrupted_again():
    script = """
try:
    time.sleep(30)
except KeyboardInterrupt:
    print("again")
"""
    assert said_after_ctrl_c(script) == ["interrupted", "again"]
