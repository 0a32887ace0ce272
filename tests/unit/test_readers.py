import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import EN_DE

from tstbt.config.data import Corpus
from tstbt.corpus.held_out_reading import read_set
from tstbt.corpus.reading import read_corpus
from tstbt.corpus.segment import Faults
from tstbt.corpus.text import tidy
from tstbt.errors import DataError

PAIRS = [("A fox.", "Ein Fuchs."), ('"Hello", she said.', "„Hallo“, sagte sie."), ("5 < 6 & more", "Größe")]
awkward = st.text(st.sampled_from("ab ü猫\"',;<>&=\\\r\x0c\x85\u2028"), max_size=12).map(lambda text: f"x{text}")
awkward_pairs = st.lists(st.tuples(awkward, awkward), min_size=1, max_size=6)


def read(faults=None, side=None, **corpus):
    segments = read_corpus(Corpus.model_validate(corpus), EN_DE, faults or Faults(strict=True), side)
    return [(segment.source, *segment.targets) for segment in segments]


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tmx(units):
    body = "".join(
        f'<tu><tuv xml:lang="de-DE"><seg>{de}</seg></tuv><tuv xml:lang="EN-US"><seg>{en}</seg></tuv></tu>'
        for en, de in units
    )
    return f"<tmx><body>{body}</body></tmx>"


@given(pairs=awkward_pairs)
def test_every_format_gives_the_same_aligned_pairs(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("formats")
    expected = [(tidy(source), tidy(target)) for source, target in pairs]
    sides = [saved(folder / f"side{n}", "".join(f"{pair[n]}\n" for pair in pairs)) for n in (0, 1)]
    table = io.StringIO()
    csv.writer(table).writerows([("de", "en"), *(pair[::-1] for pair in pairs)])
    files = {
        "a.tsv": "".join(f"{source}\t{target}\n" for source, target in pairs),
        "a.csv": table.getvalue(),
        "a.jsonl": "\n".join(json.dumps({"en": en, "de": de}, ensure_ascii=False) for en, de in pairs),
        "a.tmx": tmx([escape(text.replace("\x0c", " ")) for text in pair] for pair in pairs),
    }
    assert read(source=sides[0], target=sides[1]) == expected
    for name, content in files.items():
        assert read(file=saved(folder / name, content)) == expected, name


@given(lengths=st.tuples(st.integers(1, 30), st.integers(0, 30)).filter(lambda pair: pair[0] != pair[1]))
def test_unequal_sides_name_both_files_and_counts(tmp_path_factory, lengths):
    folder = tmp_path_factory.mktemp("unequal")
    source, target = (saved(folder / name, "word\n" * n) for name, n in zip(("a.en", "a.de"), lengths, strict=True))
    with pytest.raises(DataError, match=rf"a\.en has {lengths[0]}, .*a\.de has {lengths[1]}\."):
        read(source=source, target=target)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.tsv", lambda data: data.replace(b"\n", b"\r\n")),
        ("a.tsv", lambda data: b"\xef\xbb\xbf" + data),
        ("a.tsv", lambda data: data[:-1]),
        ("a.tsv", lambda data: b"EN\tDE\n" + data + b"\n\t\n"),
        ("a.tsv", lambda data: data.replace(b"\n", b"\t\t\n")),
        ("a.tsv.gz", gzip.compress),
        ("a.TSV.xz", lzma.compress),
        ("a.tsv.bz2", bz2.compress),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, save):
    clean = "".join(f"{source}\t{target}\n" for source, target in PAIRS).encode()
    assert read(file=saved(tmp_path / name, save(clean))) == PAIRS


def test_other_encodings_are_located_and_never_guessed(tmp_path):
    path = saved(tmp_path / "a.txt", ("plain\n" * 60_000 + "Größe\n").encode("latin-1"))
    with pytest.raises(DataError, match=r"a\.txt, line 60001: not valid utf-8.*`encoding`"):
        read(file=path, side="target")
    assert read(file=path, side="target", encoding="latin-1")[-1][1] == "Größe"
    with pytest.raises(DataError, match="UTF-16"):
        read(file=saved(path, "ab\ncd\n".encode("utf-16-le")), side="target")


def test_a_malformed_row_is_counted_and_located(tmp_path):
    path = saved(tmp_path / "a.tsv", "id\tDE\tEN\n1\teins\tone\n2\tzw\tei\ttwo\n3\tdrei\tthree\n")
    faults = Faults()
    assert read(faults, file=path, columns={"source": "en", "target": "de"}) == [("one", "eins"), ("three", "drei")]
    assert (faults.count, faults.places) == (1, [f"{path}, line 3: 4 fields where the first row has 3"])
    with pytest.raises(DataError, match="line 3"):
        read(file=path, columns={"source": 3, "target": 2})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "en;de\na;b\n", "delimiter"),
        ("a.csv", 'a,b\n"open,c\nd,e\n', "line 2: broken CSV quoting"),
        ("a.tsv", "1\ta\tb\n", "3 columns"),
        ("a.tsv", "", "holds no text"),
        ("a.tsv", "a\tb\rc\td\re\tf\r", "carriage returns"),
        ("a.jsonl", '{"source": "a", "target": null}\n', "line 1"),
        ("a.tmx", "<tmx><tu>", "not well-formed"),
        ("a.tsv.gz", gzip.compress(b"a\tb\n" * 999)[:-20], "damaged"),
        ("a.tsv.gz", b"plain", "cannot be read"),
        ("a.txt", "a\tb\n", "format: tsv"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, name, content, cause):
    with pytest.raises(DataError, match=cause):
        read(file=saved(tmp_path / name, content))


def test_csv_with_quoted_line_breaks_and_rows_in_both_directions(tmp_path):
    path = saved(tmp_path / "a.csv", 'from,text,translation\nen,"one\ntwo",eins zwei\nde,drei,three\n')
    columns = {"source": "text", "target": "translation", "direction": "from"}
    assert read(file=path, columns=columns) == [("one two", "eins zwei"), ("three", "drei")]
    assert read(file=path, columns=columns, side="target") == [("three", "drei")]


@given(cut=st.floats(0.05, 0.95))
def test_shares_split_by_document_without_overlap(tmp_path_factory, cut):
    path = saved(tmp_path_factory.mktemp("share") / "a.tsv", "".join(f"s{n}\td{n % 40}\n" for n in range(200)))
    columns = {"source": 1, "target": 2, "document": 2}
    first, second = (read(file=path, columns=columns, share=share) for share in ([0, cut], [cut, 1]))
    assert len(first) + len(second) == 200
    assert not {document for _, document in first} & {document for _, document in second}


def test_tmx_keeps_the_text_of_inline_tags_but_not_their_codes(tmp_path):
    unit = ("A <bpt>&lt;b&gt;</bpt>big<ept>&lt;/b&gt;</ept> <hi>dog</hi>.", "Ein Hund<ph>{1}</ph>.")
    assert read(file=saved(tmp_path / "a.tmx", tmx([unit]).encode("utf-16"))) == [("A big dog.", "Ein Hund.")]


def test_sgm_is_matched_by_document_and_id(tmp_path):
    one = '<DOC docid="1" origlang="en">\n<SEG id=1>{}</SEG>\n</DOC>\n'
    two = '<doc docid="2" origlang="de">\n<seg id="1">{}</seg>\n</doc>\n'
    source = saved(tmp_path / "src.sgm", one.format("R&D  < 3 &amp;") + two.format("Yes"))
    reference = saved(tmp_path / "ref.sgm", two.format("Ja") + one.format("F&E"))
    test = read_set([Corpus(source=source, target=reference)], EN_DE)
    assert (test.sources, test.references) == (["R&D < 3 &amp;", "Yes"], [("F&E",), ("Ja",)])
    assert test.splits() == {"all": [0, 1], "original": [0], "reverse": [1]}
    with pytest.raises(DataError, match="segment 1 of document '1'"):
        read(source=source, target=saved(reference, two.format("Ja")))


def test_wmt_xml_uses_all_references_and_names_a_gap(tmp_path):
    def part(tag, language, text):
        return f'<{tag} lang="{language}"><p><seg id="1">{text}</seg></p></{tag}>'

    documents = (
        f'<doc id="a" origlang="en">{part("src", "en", "Hi")}'
        f"{part('ref', 'de', 'Hallo')}{part('ref', 'de', 'Tag')}</doc>"
        f'<doc id="lonely" origlang="en">{part("src", "en", "Bye")}</doc>'
    )
    test = read_set([Corpus(file=saved(tmp_path / "a.xml", f"<dataset>{documents}</dataset>"))], EN_DE)
    assert test.references == [("Hallo", "Tag")]
    assert "'lonely' has no de reference" in test.notes[0]


@pytest.mark.parametrize("origin", [None, "xx", "fr"])
def test_without_usable_marks_only_all_is_reported(tmp_path, origin):
    test = read_set([Corpus(file=saved(tmp_path / "a.tsv", "a\tb\n"), origin=origin)], EN_DE)
    assert test.splits() == {"all": [0]}
    assert "only All" in test.explain_splits()


def test_members_are_read_from_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("set/a.tsv", "one\teins\n")
        archive.writestr("__MACOSX/set/._a.tsv", "junk")
    assert read(file=tmp_path / "a.zip") == [("one", "eins")]
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        for name, text in (("a.en", "one\n"), ("a.de", "eins\n")):
            archive.add(saved(tmp_path / name, text), f"set/{name}")
    sides = [{"path": tmp_path / "a.tgz", "member": member} for member in ("*.en", "a.de")]
    assert read(source=sides[0], target=sides[1]) == [("one", "eins")]
    with pytest.raises(DataError, match=r"set/a\.en, set/a\.de"):
        read(file=tmp_path / "a.tgz")


def test_limits_are_stated(tmp_path):
    with (tmp_path / "long.txt").open("wb") as file:
        file.write(b"a" * 2_000_000)
        file.truncate(1 << 30)
    with pytest.raises(DataError, match="limit of 1,000,000 characters"):
        read(file=tmp_path / "long.txt", side="source")
    bomb = saved(tmp_path / "bomb.gz", gzip.compress((b"a" * 99_999 + b"\n") * 10) * 100)
    with pytest.raises(DataError, match="more than 200 times"):
        read(file=bomb, side="source")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../escaped.tsv", "a\tb\n")
    with pytest.raises(DataError, match="outside the archive"):
        read(file=tmp_path / "a.zip")


@pytest.mark.parametrize("header", ["de-DE\ten-US", "German\tEnglish", "deu\teng", '"target"\t"source"'])
def test_a_header_says_which_side_is_which(tmp_path, header):
    assert read(file=saved(tmp_path / "a.tsv", f"{header}\neins\tone\n")) == [("one", "eins")]
    with pytest.raises(DataError, match="line 2 looks like a header"):
        read(file=saved(tmp_path / "a.tsv", f"My corpus\t\n{header}\neins\tone\n"))


def test_origins_and_directions_in_other_spellings(tmp_path):
    path = saved(tmp_path / "a.tsv", "one\teins\teng\nzwei\ttwo\tGerman\nthree\tdrei\tn/a\n")
    test = read_set([Corpus(file=path, columns={"source": 1, "target": 2, "origin": 3})], EN_DE)
    assert test.splits() == {"all": [0, 1, 2], "original": [0], "reverse": [1]}
    faults = Faults()
    assert read(faults, file=path, columns={"source": 1, "target": 2, "direction": 3}) == [
        ("one", "eins"),
        ("two", "zwei"),
    ]
    assert "'n/a' names no language" in faults.places[0]


def test_wmt_xml_in_two_files(tmp_path):
    document = '<dataset><doc id="a"><{0}><seg id="1">{1}</seg></{0}></doc></dataset>'
    source, target = (saved(tmp_path / f"{tag}.xml", document.format(tag, "R&amp;D")) for tag in ("src", "ref"))
    assert read(source=source, target=target) == [("R&D", "R&D")]
