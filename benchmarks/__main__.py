import sys
import tempfile
from pathlib import Path

from benchmarks import decoding, grid, preparing, pruning, scale, scoring, training

CASES = {
    "beam": decoding.beam,
    "sampling": decoding.sampling,
    "tst-bt": decoding.tst_bt,
    "train": training.train,
    "prepare": preparing.prepare,
    "score": scoring.surface,
    "comet": scoring.comet,
    "bleurt": scoring.bleurt,
    "grid": grid.grid,
    "pruning": pruning.pruning,
    "scale": scale.scale,
}


def main() -> None:
    for name in sys.argv[1:] or CASES:
        if name not in CASES:
            sys.exit(f"The cases are: {', '.join(CASES)}.")
        with tempfile.TemporaryDirectory() as folder:
            for result in CASES[name](Path(folder)):
                print(f"{name}, {result}", flush=True)
        # The last input is the largest.
        print(f"ratio {result.ratio:.2f}")


if __name__ == "__main__":
    main()
