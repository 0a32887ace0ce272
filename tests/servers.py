"""A real PostgreSQL and a real one-node Slurm, started on loopback for one test."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition: Callable[[], object], seconds: float = 120, pause: float = 0.1) -> object:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


@contextmanager
def _daemon(*command: object, **options: object) -> Iterator[None]:
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield
        finally:
            process.send_signal(2)


@contextmanager
def postgresql(program: Callable[..., str]) -> Iterator[str]:
    tools = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
    # PostgreSQL refuses to run as root.
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "nobody")
        subprocess.run(
            [tools / "initdb", "--no-sync", "-A", "trust", "-U", "tstbt", folder], check=True, cwd="/", **user
        )
        port = free_port()
        with _daemon(tools / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", cwd="/", **user):
            eventually(lambda: not subprocess.call([tools / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]))
            yield f"postgresql://tstbt@127.0.0.1:{port}/postgres"


@contextmanager
def slurm(program: Callable[..., str]) -> Iterator[dict[str, str]]:
    """The environment in which Slurm's commands reach the cluster."""
    munged, controller, node = (program(name, Path("/usr/sbin")) for name in ("munged", "slurmctld", "slurmd"))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed", "log")]
        stack.enter_context(_daemon(munged, "--foreground", "--force", f"--socket={folder / 'munge'}", *files))
        eventually((folder / "munge").exists)
        host, user = socket.gethostname().partition(".")[0], getpass.getuser()
        (folder / "slurm.conf").write_text(
            f"""ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder / "munge"}
StateSaveLocation={folder / "state"}
SlurmdSpoolDir={folder / "spool"}
SlurmctldPidFile={folder / "controller.pid"}
SlurmdPidFile={folder / "node.pid"}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=main Nodes={host} Default=YES State=UP
"""
        )
        variables = {"SLURM_CONF": str(folder / "slurm.conf")}
        for daemon in (controller, node):
            stack.enter_context(_daemon(daemon, "-D", env=os.environ | variables))

        def is_idle() -> bool:
            return (
                subprocess.run(["sinfo", "-h", "-o", "%T"], env=os.environ | variables, capture_output=True).stdout
                == b"idle\n"
            )

        eventually(is_idle, 40)
        # A job that a failed test left would outlive the daemons.
        stack.callback(eventually, is_idle, 60)
        stack.callback(subprocess.run, ["scancel", "--me"], env=os.environ | variables)
        yield variables
