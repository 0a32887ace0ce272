"""What the schema and the command line share. It imports nothing heavy, so that `--help` answers at once."""

from typing import Literal, get_args

Variant = Literal["beam", "sampling", "noised", "tagged"]
VARIANTS: list[str] = list(get_args(Variant))
# A rewrite mostly copies, so a wider beam finds little more.
REWRITE_BEAM = 2
