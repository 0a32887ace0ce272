"""Public files in the mirror, read and scored as their makers and sacreBLEU do."""

import csv
import re

import pytest
import sacrebleu
from projects import Project, rows_of
from sacrebleu.significance import PairedTest
from toys import EN_DE

from tstbt.config.analysis import Statistics
from tstbt.config.data import Corpus, File, Languages
from tstbt.corpus.held_out_reading import read_set
from tstbt.corpus.lines import read_lines
from tstbt.corpus.reading import read_corpus
from tstbt.corpus.segment import Faults
from tstbt.evaluation.analysis import Analysis, Column
from tstbt.evaluation.standalone import Request, evaluate

NEWS17 = {"source": "wmt/newstest2017-ende-src.en.sgm", "target": "wmt/newstest2017-ende-ref.de.sgm"}
EXCERPT = "formats/excerpt.newstest2019"


def corpus(mirror, **fields):
    return Corpus(**{key: mirror / v if key in ("file", "source", "target") else v for key, v in fields.items()})


def languages(pair):
    return Languages(source=pair[:2], target=pair[3:])


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en-de", *NEWS17.values()),
        ("en-de", "wmt/newstest2018-ende-src.en.sgm", "wmt/newstest2018-ende-ref.de.sgm"),
        ("zh-en", "wmt/newstest2017-zhen-src.zh.sgm", "wmt/newstest2017-zhen-ref.en.sgm"),
        ("en-de", f"{EXCERPT}-ende-src.en.sgm", f"{EXCERPT}-ende-ref.de.sgm"),
        ("en-de", f"{EXCERPT}-ende-src.en.sgm", f"{EXCERPT}.msft-WMT19-document-level.6808.en-de.sgm"),
        ("en-de", "wmt/newstest2009.eng", "wmt/newstest2009.deu"),
        ("en-ro", "wmt/newsdev2016.en", "wmt/newsdev2016.ro"),
        ("zh-en", "wmt/newstest2019.zh-en.zh", "wmt/newstest2019.zh-en.en"),
        ("en-zh", "wmt/newstest2019.en-zh.en", "wmt/newstest2019.en-zh.zh"),
        ("en-de", "formats/newstest2019-src.eng.txt", "formats/newstest2019-ref.deu.txt"),
    ],
)
def test_two_sided_files(mirror, pair, source, target):
    test = read_set([corpus(mirror, source=source, target=target)], languages(pair))
    for name, found in ((source, test.sources), (target, [texts[0] for texts in test.references])):
        lines = (mirror / name).read_bytes().decode("utf-8-sig").removesuffix("\n").split("\n")
        if name.endswith(".sgm"):
            lines = [line[line.index(">") + 1 : line.rindex("<")] for line in lines if line.startswith("<seg ")]
        assert found == [" ".join(line.replace("\ufeff", "").split()) for line in lines]


@pytest.mark.parametrize(
    ("pair", "fields", "segments", "references"),
    [
        ("de-fr", {"file": "formats/newstest2021.de-fr.all.xml"}, 1000, 1),
        ("en-ha", {"file": "formats/sample-src-ref.xml"}, 1000, 1),
        ("en-ha", {"file": "formats/excerpt.sample-src-multirefs.xml"}, 59, 2),
        ("en-zh", {"file": "formats/tico19.all.en-zh.tmx.zip"}, 3071, 1),
    ],
)
def test_files_with_both_sides(mirror, pair, fields, segments, references):
    test = read_set([corpus(mirror, **fields)], languages(pair))
    assert (len(test.segments), max(map(len, test.references))) == (segments, references)
    assert all(test.sources)


def test_a_table_and_an_archive_of_talks(mirror):
    table = corpus(mirror, file="formats/ted-talk-iwslt2014.dev.sents.tsv", columns={"source": 4, "target": 3})
    rows = [line.split("\t") for line in table.file.path.read_text("utf-8").splitlines()]
    assert read_set([table], EN_DE).sources == [" ".join(row[3].split()) for row in rows]
    talks = Corpus(file={"path": mirror / "formats/iwslt17-test.en-de.tgz", "member": "*tst2017*"}, format="sgm")
    assert len(list(read_corpus(talks, EN_DE, Faults(strict=True), "source"))) == 1138


def test_systems_inside_wmt_xml(mirror):
    path = mirror / "formats/newstest2021.de-fr.all.xml"
    results = evaluate(Request("set", languages("de-fr"), [Corpus(file=path)], [], ["bleu"], {}))
    assert {one.name for one in results.systems} == set(re.findall(r'<hyp system="([^"]+)"', path.read_text("utf-8")))


def test_sixteen_wmt17_systems_get_their_published_scores(mirror, tmp_path):
    with (mirror / "wmt17-systems/scores.tsv").open(encoding="utf-8") as file:
        published = {row["system"]: row for row in csv.DictReader(file, delimiter="\t")}
    files = ["--source", mirror / NEWS17["source"], "--reference", mirror / NEWS17["target"]]
    systems = [mirror / "wmt17-systems" / name for name in published]
    Project(tmp_path).call("tstbt", "score", "-l", "en-de", *files, "--metrics", "bleu", "--out", ".", *systems)
    columns = {
        "all": "pub_bleu_mteval13a",
        "original": "computed_bleu_origlang_en",
        "reverse": "computed_bleu_origlang_de",
    }
    rows = rows_of(tmp_path / "scores.csv")
    assert len(rows) == 48
    for row in rows:
        expected = float(published[row["system"]][columns[row["split"]]])
        # One file starts with a byte-order mark, which sacreBLEU scores as text and we do not.
        assert float(row["value"]) == pytest.approx(expected, abs=0.01 if row["split"] == "all" else 5e-4)


@pytest.mark.parametrize(("ours", "theirs"), [("bootstrap", "bs"), ("randomisation", "ar")])
def test_p_values_agree_with_sacrebleus(mirror, ours, theirs):
    names, trials = ["LIUM-NMT.4900", "FBK.4870", "KIT.4950", "SYSTRAN.4847"], 2000
    paths = [mirror / f"wmt17-systems/newstest2017.{name}.en-de" for name in names]
    results = evaluate(Request("set", EN_DE, [corpus(mirror, **NEWS17)], paths, ["bleu"], {}))
    found = Analysis(results, Statistics(test=ours, resamples=trials)).comparisons[Column("set", "all", "bleu")]
    systems = [(path.name, list(read_lines(File(path=path)))) for path in paths]
    references = [[texts[0] for texts in results.tests["set"].references]]
    _, expected = PairedTest(systems, {"BLEU": sacrebleu.BLEU(references=references)}, None, theirs, trials)()
    for comparison, result in zip(found.values(), expected["BLEU"][1:], strict=True):
        error = (2 * result.p_value * (1 - result.p_value) / trials) ** 0.5
        assert comparison.p_value == pytest.approx(result.p_value, abs=3.5 * error + 1 / trials)
