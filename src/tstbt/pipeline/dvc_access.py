"""Calling DVC, and asking it what is stale."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tstbt.errors import RunError
from tstbt.files import replacing

_LOCK_FILE = Path("dvc.lock")


def dvc_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "dvc", "--wait-for-lock", *arguments]


def environment() -> dict[str, str]:
    """DVC finds `tstbt` on the path even if the virtual environment is not active."""
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}


@contextmanager
def _locked_repo() -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(_wait_for_lock=True) as repo, repo.lock:
            yield repo
    except DvcException as error:
        raise RunError(f"DVC: {error}") from None


def dvc_status() -> dict[str, list[Any]]:
    """Why each stale stage of this experiment is stale. `dvc status` itself fails as a whole while any stage runs."""
    from dvc.lock import LockError

    stale: dict[str, list[Any]] = {}
    with _locked_repo() as repo:
        for stage in repo.stage.load_all("dvc.yaml"):
            try:
                for reasons in stage.status().values():
                    stale[stage.name] = reasons
            except LockError:
                stale[stage.name] = []
    return stale


def tidy_lock_file(order: list[str]) -> None:
    """Stages finish in any order; the file should not show it, nor keep stages that are gone."""
    from dvc.utils.serialize import dump_yaml

    with _locked_repo():
        lock = YAML().load(_LOCK_FILE)
        wanted = [name for name in order if name in lock["stages"]]
        if list(lock["stages"]) != wanted:
            lock["stages"] = {name: lock["stages"][name] for name in wanted}
            with replacing(_LOCK_FILE) as partial:
                dump_yaml(partial, lock)
