"""The pieces that a model was taught to write. A joint vocabulary holds many more, and scoring them is wasted work."""

from pathlib import Path

import numpy as np

from tstbt.config.specs import TrainSpec
from tstbt.corpus.binarised import Binarised
from tstbt.corpus.subwords import load_subwords, pieces_of
from tstbt.files import stored_lines, write_lines
from tstbt.nmt.model_folder import SHORTLIST


def write_shortlist(spec: TrainSpec, folder: Path) -> None:
    pieces = pieces_of(load_subwords(spec.subwords))
    seen = np.zeros(len(pieces), bool)
    for part in spec.parts:
        for ids, _ in Binarised(part.target).blocks():
            seen[ids] = True
    taught = {pieces[number] for number in np.flatnonzero(seen)}
    if spec.start_from:
        taught.update(next(stored_lines(spec.start_from / SHORTLIST))[1:].split(" "))
    # An empty key holds for every source, so a line's output does not depend on the others in its batch.
    write_lines(folder / SHORTLIST, ["\t" + " ".join(sorted(taught))])
