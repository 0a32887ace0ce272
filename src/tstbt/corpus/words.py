"""What counts as a word in scripts that are written without spaces."""

import re

from tstbt.corpus.segment import base_language

# Thai and Lao, Myanmar, Khmer, kana and Han.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff]"
)
_CHARACTERS_PER_WORD = {"zh": 1.6, "yue": 1.6, "ja": 2.2, "th": 4.0, "lo": 4.0, "km": 4.5, "my": 4.5}


def word_counts(lines: list[str], language: str) -> list[float]:
    """Lengths of tidy lines, comparable across languages."""
    per_word = _CHARACTERS_PER_WORD.get(base_language(language))
    if per_word is None:
        return [line.count(" ") + 1 if line else 0 for line in lines]
    counted = (UNSPACED.subn(" ", line) for line in lines)
    return [
        characters / per_word + sum(any(map(str.isalnum, word)) for word in rest.split()) or float(bool(rest))
        for rest, characters in counted
    ]
