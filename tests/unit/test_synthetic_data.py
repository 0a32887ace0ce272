import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import EN_DE, run

from tstbt.augment import naturalness
from tstbt.augment.faithful import choose_threshold
from tstbt.augment.noise import add_noise
from tstbt.augment.noises import strengths
from tstbt.augment.rewriting import accept, offers
from tstbt.augment.round_trip import select_round_trips
from tstbt.augment.text_noise import noise_lines
from tstbt.config import specs
from tstbt.corpus.binarised import Binarised
from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.segment import Segment
from tstbt.corpus.subwords import EOS, FILLER, PAD, TAG, UNK, load_subwords
from tstbt.errors import SettingsError
from tstbt.files import write_lines
from tstbt.nmt.mixture import Mixture

WORDS = [f"w{number}" for number in range(30)]


def noised(lines, seed=0, **noise):
    return noise_lines(lines, noise, np.random.default_rng(seed))


@given(seed=st.integers(0, 999), lengths=st.lists(st.integers(0, 30), min_size=1, max_size=5), reach=st.integers(1, 4))
def test_a_word_moves_within_its_line_and_its_reach(seed, lengths, reach):
    for length, line in zip(lengths, noised([" ".join(WORDS[:n]) for n in lengths], seed, shuffle=reach), strict=True):
        assert sorted(line.split()) == sorted(WORDS[:length])
        assert all(abs(WORDS.index(word) - place) <= reach for place, word in enumerate(line.split()))


def test_default_noise_deletes_and_blanks_a_tenth():
    words = " ".join(noised([" ".join(WORDS)] * 500, **strengths({}))).split()
    assert len(words) / 15_000 == pytest.approx(0.9, abs=0.01)
    assert words.count("<BLANK>") / len(words) == pytest.approx(0.1, abs=0.01)


def test_noise_never_empties_a_line_and_works_without_spaces():
    assert noised(["a b", "", "c"], delete=1) == ["a", "", "c"]
    (line,) = noised(["一二三四五六七八九十" * 5], delete=0.3)
    assert 20 < len(line) < 48


def test_the_noise_stage_drops_whole_words_of_several_pieces(toy, tmp_path):
    spec = specs.NoiseSpec(
        text=toy.part("bitext").target, subwords=toy.subwords, noise={"delete": 0.2, "blank": 0.2}, seed=1
    )
    corpus = Binarised(specs.Side(folder=run(add_noise, spec, tmp_path), name="target"))
    pieces = corpus.read(*corpus.spans(np.arange(len(corpus))))
    lines = load_subwords(toy.subwords).decode([ids.tolist() for ids in np.split(pieces, corpus.ends[:-1])])
    assert (pieces == FILLER).any()
    for line, original in zip(lines, toy.lines("bitext", "target"), strict=True):
        assert set(line.split()) <= set(original.split())


@given(
    st.text(st.sampled_from(["a", "ß", "猫", "🦊", "…", "b", "<"]), min_size=1).map(
        lambda text: f"<T>{text}<BLANK></s>"
    )
)
def test_encoding_is_lossless_and_reserved_pieces_stay_reserved(toy, text):
    subwords = load_subwords(toy.subwords)
    assert subwords.decode(subwords.encode(text)) == text
    assert not {TAG, FILLER, UNK, EOS} & set(subwords.encode(text))


def epoch(mixture, tokens=700):
    return [pair for batch in mixture.batches(tokens, 1, 0) for pair in zip(*mixture.pairs(batch), strict=True)]


def test_an_epoch_holds_each_copy_once_and_tags_only_synthetic_sources(toy):
    mixture = Mixture([toy.part("dev", copies=2), toy.part("bitext", label="bt", tagged=True, ratio=3)], 1)
    subwords, pairs = load_subwords(toy.subwords), epoch(mixture)
    texts = {
        tagged: [
            tuple(subwords.decode(side.tolist()) for side in pair) for pair in pairs if (pair[0][0] == TAG) == tagged
        ]
        for tagged in (True, False)
    }
    assert sorted(texts[False]) == sorted(
        2 * list(zip(toy.lines("dev", "source"), toy.lines("dev", "target"), strict=True))
    )
    assert len(texts[True]) == 180
    assert set(texts[True]) <= set(zip(toy.lines("bitext", "source"), toy.lines("bitext", "target"), strict=True))
    assert all(
        TAG not in source[1:] and TAG not in target and target[target != PAD][-1] == EOS for source, target in pairs
    )
    assert mixture.summary()["effective_ratio"] == 1.5


@given(tokens=st.integers(8, 3000))
def test_batches_respect_their_size(toy, tokens):
    mixture = Mixture([toy.part("dev")], 1)
    batches = mixture.batches(tokens, 1, 0)
    assert sorted(np.concatenate(batches)) == list(range(60))
    assert all(len(batch) == 1 or len(batch) * mixture.sizes[batch].max() <= tokens for batch in batches)


def test_a_larger_ratio_only_adds_pairs_and_cannot_exceed_the_data(toy):
    def targets(ratio):
        return {
            tuple(target[target != PAD])
            for _, target in epoch(Mixture([toy.part("dev"), toy.part("bitext", ratio=ratio)], 1))
        }

    assert targets(1) < targets(2.5)
    with pytest.raises(SettingsError, match="largest possible ratio is 25"):
        targets(26)


def test_the_least_similar_round_trips_are_dropped(tmp_path):
    natural = [f"sentence number {n}" for n in range(20)]
    write_lines(tmp_path / "source.txt", natural)
    write_lines(tmp_path / "target.txt", ["xyz" if n in (3, 11) else line for n, line in enumerate(natural)])
    sides = [specs.Side(folder=tmp_path, name=side) for side in specs.SIDES]
    spec = specs.RoundTripFilterSpec(natural=sides[0], round_trip=sides[1], drop_least_similar=0.1, seed=1)
    out = run(select_round_trips, spec, tmp_path)
    assert sorted([*np.load(out / "train.npy"), *np.load(out / "dev.npy")]) == sorted(set(range(20)) - {3, 11})


def test_the_guard_takes_natural_close_rewrites_and_refuses_a_dropped_clause(tmp_path):
    natural, machine = (
        ["the kid bought a bike", "a woman sings"] * 5,
        ["the child bought a bike", "a woman sings while"] * 5,
    )
    np.save(tmp_path / naturalness.FILE, naturalness.learn(natural, machine))
    humans = ["the kid bought a bike at the market", "a woman sings while a man plays the drums"]
    lines = ["the child bought a bike at the market", humans[1]]
    offered = offers(tmp_path, lines, [[lines[0], "the child bought a bike at a market", humans[0]], ["a woman sings"]])
    assert [[offer.text for offer in own] for own in offered] == [[humans[0]], ["a woman sings"]]

    def threshold(*references):
        return choose_threshold(lines, offered, HeldOut([Segment("", (one,)) for one in references], EN_DE), 0.5)[0]

    assert accept(lines, offered, threshold(*humans)) == humans
    assert accept(lines, offered, threshold(*lines)) == lines
