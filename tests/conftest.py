import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import settings
from toys import Toy, run

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# dvc.yaml calls `tstbt` by name, and no test may write to the user's tracking server or sweep database.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for variable in ("MLFLOW_TRACKING_URI", "TSTBT_OPTUNA_URL"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def toy(tmp_path_factory: pytest.TempPathFactory) -> Toy:
    return Toy.make(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def model(toy: Toy) -> Path:
    """English to German, trained just long enough to translate."""
    from tstbt.nmt.training import train

    return run(train, toy.spec(max_updates=500, validate_every=100, batch_tokens=768), toy.folder / "model")


@pytest.fixture(scope="session")
def mirror() -> Path:
    if not os.environ.get("TSTBT_MIRROR"):
        pytest.skip("needs real data: set TSTBT_MIRROR")
    return Path(os.environ["TSTBT_MIRROR"])


@pytest.fixture(scope="session")
def program() -> Callable[..., str]:
    """Finds a program. A user who lacks it gets a skip; CI gets a failure."""

    def find(name: str, *folders: Path) -> str:
        found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
        return found

    return find


@pytest.fixture(scope="session")
def stand_ins(toy: Toy) -> dict[str, Path]:
    import checkpoints

    lines, folder = toy.lines("bitext", "source") + toy.lines("bitext", "target"), toy.folder / "stand-ins"
    encoder = checkpoints.build_encoder(folder / "encoder", lines)
    return {
        "encoder": encoder,
        "comet": checkpoints.build_comet(folder / "comet", encoder),
        "old-comet": checkpoints.build_comet(folder / "old-comet", encoder, old_layout=True),
        "bleurt": checkpoints.build_bleurt(folder / "bleurt", lines),
    }
