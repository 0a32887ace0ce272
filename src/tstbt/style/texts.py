"""The texts that the style analysis looks at: the rounds of the style tide, and back-translations restyled."""

from typing import Any

from tstbt.augment.rewriting import apply_model
from tstbt.config.specs import SIDES, StyleTextsSpec, Workspace
from tstbt.corpus.held_out import HeldOut, load_sets
from tstbt.corpus.segment import Segment, is_language
from tstbt.files import stored_lines, write_json
from tstbt.nmt.decoding import Translator
from tstbt.style.classifier import HELD_OUT

BACK_TRANSLATION = "beam BT"
_TIDE_LINES = 1000


def _written_in(tests: list[HeldOut], language: str) -> list[Segment]:
    return [one for test in tests for one in test.segments if one.source and is_language(one.origin, language)]


def _transfer(segments: list[Segment], spec: StyleTextsSpec, reverse: Translator) -> dict[str, Any]:
    targets = [segment.targets[0] for segment in segments]
    plain = reverse.translate(targets).lines
    variants: dict[str, Any] = {BACK_TRANSLATION: {"lines": plain, "refused": None}}
    for name, restyler in spec.restylers.items():
        translator = Translator(restyler.model, spec.search if restyler.direct else spec.rewrite_search)
        decoded = apply_model(translator, targets if restyler.direct else plain)
        guard = translator.manifest.min_similarity
        variants[name] = {
            "lines": decoded.lines,
            "refused": decoded.counts["refused"] if guard is not None else None,
            "guard": guard,
        }
    return {"targets": targets, "human": [segment.source for segment in segments], "variants": variants}


def make_style_texts(spec: StyleTextsSpec, space: Workspace) -> None:
    tests = [test for name, test in load_sets(spec.tests).items() if name in spec.test_sets]
    (dev,) = load_sets(spec.dev).values()
    codes = [dev.languages.source, dev.languages.target]
    original, reverse = (_written_in(tests, code) for code in codes)
    translators = [Translator(spec.forward, spec.search), Translator(spec.reverse, spec.search)]
    natural = [[one.source for one in original], [one.targets[0] for one in reverse]]
    human = [[one.source for one in reverse], [one.targets[0] for one in original]]

    tide = {}
    for start, code in enumerate(codes):
        # Where the test sets lack a half, monolingual lines that the classifier never saw stand in.
        rounds = [(natural[start] or list(stored_lines(spec.classifiers[SIDES[start]] / HELD_OUT)))[:_TIDE_LINES]]
        for number in range(spec.rounds):
            rounds.append(translators[(start + number) % 2].translate(rounds[-1]).lines)
        tide[code] = rounds
    everything = [segment for test in tests for segment in test.segments]
    texts = {
        "tide": tide,
        "human": {code: lines for code, lines in zip(codes, human, strict=True) if lines},
        "transfer": {
            "test": _transfer(reverse or everything, spec, translators[1]),
            "dev": _transfer(dev.segments, spec, translators[1]),
        },
        "transfer_data": {"test": "the reverse half" if reverse else "the test sets", "dev": "the dev set"},
    }
    write_json(space.out / "texts.json", texts)
