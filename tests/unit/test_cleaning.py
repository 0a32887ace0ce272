import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import EN_DE, run

from tstbt.config import specs
from tstbt.config.data import Cleaning, Corpus, Languages
from tstbt.corpus.clean import clean
from tstbt.corpus.held_out_reading import read_held_out
from tstbt.errors import DataError
from tstbt.files import read_json, stored_lines, write_lines


def origin(path, lines):
    write_lines(path, lines)
    return specs.Origin(corpora=[Corpus(file=path)])


def held_out(folder, lines, without=None):
    sets = {"set": specs.HeldOutSet(origin=origin(folder / "set.tsv", lines), deduplicate=False)}
    return run(read_held_out, specs.HeldOutSpec(sets=sets, languages=EN_DE, without=without), folder)


def cleaned(folder, lines, name="in.tsv", **changes):
    settings = {"languages": EN_DE, "cleaning": Cleaning(max_words=8), "held_out": [], "seed": 1} | changes
    out = run(clean, specs.CleanSpec(origin=origin(folder / name, lines), **settings), folder)
    columns = [stored_lines(path) for path in sorted(out.glob("*.txt"))]
    return list(zip(*columns, strict=True)), read_json(out / "counts.json")[""]


def test_each_filter_counts_what_it_drops(tmp_path):
    tests = held_out(tmp_path / "tests", ["secret\tgeheim"])
    rows = [
        "a\tb",
        "a\tb",
        "\tb",
        "w " * 9 + "\t" + "w " * 9,
        "a\tb c d e",
        "secret\tx",
        "y\tgeheim",
        "a\tb\tc",
        "d\te",
    ]
    pairs, counts = cleaned(tmp_path, rows, held_out=[tests])
    assert pairs == [("a", "b"), ("d", "e")]
    dropped = {"malformed": 1, "empty": 1, "too long": 1, "length ratio": 1, "in dev or test": 2, "duplicate": 1}
    assert counts == {"read": 9, "kept": 2} | dropped


def test_monolingual_text_loses_test_and_bitext_sentences(tmp_path):
    cleaned(tmp_path / "bitext", ["known\tbekannt"])
    tests = held_out(tmp_path / "tests", ["secret\tgru\u0308n"])
    options = {"side": "target", "held_out": [tests], "bitext": tmp_path / "bitext" / "out"}
    lines, counts = cleaned(tmp_path, ["bekannt", "grün", "neu"], "in.txt", **options)
    assert (lines, counts["in bitext"], counts["in dev or test"]) == ([("neu",)], 1, 1)


def test_dev_never_holds_a_test_sentence(tmp_path):
    tests = held_out(tmp_path / "tests", ["a\tb"])
    assert list(stored_lines(held_out(tmp_path / "dev", ["a\tb", "c\td"], tests) / "set" / "source.txt")) == ["c"]
    with pytest.raises(DataError, match="in a test set"):
        held_out(tmp_path / "same", ["a\tb"], tests)


def test_chinese_lengths_are_comparable_to_english(tmp_path):
    rows = ["我们明天早上去市场。\tWe go to the market tomorrow.", "好\tThis is far too long for it."]
    pairs, counts = cleaned(tmp_path, rows, languages=Languages(source="zh", target="en"))
    assert ([source for source, _ in pairs], counts["length ratio"]) == (["我们明天早上去市场。"], 1)


@given(numbers=st.lists(st.integers(0, 25), min_size=1, max_size=60), limit=st.integers(1, 30))
def test_pairs_stay_aligned_distinct_and_in_order(tmp_path_factory, numbers, limit):
    pairs, counts = cleaned(tmp_path_factory.mktemp("clean"), [f"s\r{n}\tt\u2028{n}" for n in numbers], limit=limit)
    distinct = [(f"s {n}", f"t {n}") for n in dict.fromkeys(numbers)]
    assert pairs == [pair for pair in distinct if pair in pairs]
    assert len(pairs) == min(limit, len(distinct))
    assert counts.pop("read") == sum(counts.values())
