import shutil
import subprocess
import sys
from collections import Counter
from itertools import count, islice

import numpy as np
import pytest
from projects import Project
from toys import run

from tstbt import api
from tstbt.augment import naturalness
from tstbt.augment.synthesis import decode_shards, synthesise
from tstbt.config import specs
from tstbt.config.method import Search
from tstbt.config.params import ExistingModel
from tstbt.errors import ModelError
from tstbt.files import content_digest, read_json, stored_lines, write_json, write_lines
from tstbt.nmt.importing import import_model
from tstbt.nmt.model_folder import Manifest

SENTENCE = "The man bought a car."


def relabelled(model, folder, **manifest):
    shutil.copytree(model, folder)
    Manifest.load(folder).model_copy(update=manifest).save(folder)
    return folder


def imported(folder, **model):
    return run(
        import_model, specs.ImportSpec(model=ExistingModel(**model), source_language="en", target_language="de"), folder
    )


def test_one_line_out_for_each_line_in(model, tmp_path):
    moved = shutil.copytree(model, tmp_path / "a moved model")
    text = f"\ufeff{SENTENCE}\r\n\n  \n{'the ' * 1100}\na\rb\u2028c\n{SENTENCE}"
    result = subprocess.run(
        ["tstbt", "translate", moved, "--beam", "1"], input=text.encode(), capture_output=True, check=True
    )
    lines = result.stdout.decode().split("\n")
    assert [bool(line) for line in lines] == [True, False, False, True, True, True, False]
    assert lines[0] == lines[5]
    assert b"cut inputs: 1" in result.stderr


def test_bad_input_leaves_the_output_file_as_it_was(model, tmp_path):
    (tmp_path / "in").write_bytes(b"fine\n\xff\n")
    write_lines(tmp_path / "out", ["precious"])
    assert "line 2" in Project(tmp_path).call("tstbt", "translate", model, "in", "-o", "out", succeeds=False)
    assert list(stored_lines(tmp_path / "out")) == ["precious"]


def test_the_api_streams_and_never_imports_torch(model):
    assert len(set(islice(api.translate(model, (SENTENCE for _ in count())), 3))) == 1
    code = "import sys; from tstbt import api; list(api.translate(sys.argv[1], ['a'])); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, model]).strip() == b"False"


def test_sampling_is_seeded_resumable_and_independent_of_cores(toy, model, tmp_path, monkeypatch):
    search = Search(beam=1, sampling=True, quantised=True, shard_lines=16)
    text = specs.Side(folder=toy.folder / "dev", name="source")
    spec = specs.SynthesiseSpec(model=model, text=text, writes="target", subwords=toy.subwords, search=search, seed=1)
    monkeypatch.setenv("TSTBT_CORES", "3")
    whole = run(synthesise, spec, tmp_path / "whole")
    monkeypatch.setenv("TSTBT_CORES", "1")
    decode_shards(spec, tmp_path / "resumed" / "scratch", task=1, tasks=2)
    shard = tmp_path / "resumed" / "scratch" / "shard-000001.txt"
    written = shard.stat().st_mtime_ns
    assert content_digest(run(synthesise, spec, tmp_path / "resumed")) == content_digest(whole)
    assert shard.stat().st_mtime_ns == written
    assert content_digest(run(synthesise, spec.model_copy(update={"seed": 2}), tmp_path / "other")) != content_digest(
        whole
    )
    assert len(set(api.translate(model, [SENTENCE] * 20, sampling=True))) > 5


def test_augment_keeps_the_human_side_and_tags_after_restyling(toy, model, tmp_path):
    refusing = relabelled(model, tmp_path / "tst", source_language="de", min_similarity=101)
    np.save(refusing / naturalness.FILE, naturalness.learn(toy.lines("bitext", "target"), []))
    lines, counts = ["The  man saw a 🦊.", "", SENTENCE], Counter()
    pairs = list(api.augment(model, lines, tst=refusing, variant="tagged", counts=counts))
    assert [target for _, target in pairs] == ["The man saw a 🦊.", "", SENTENCE]
    assert [source for source, _ in pairs] == [line and f"<T> {line}" for line in api.translate(model, lines)]
    assert counts["rewritten"] == 0 < counts["refused"]
    assert "<BLANK>" in " ".join(source for source, _ in api.augment(model, [SENTENCE] * 30, variant="noised"))


def test_a_model_in_the_wrong_role_is_refused(model, tmp_path):
    with pytest.raises(ModelError, match="does not restyle"):
        api.restyle(model, [])
    with pytest.raises(ModelError, match="translates fr to de, not en to de"):
        imported(tmp_path, path=relabelled(model, tmp_path / "french", source_language="fr"))
    with pytest.raises(ModelError, match="newer tstbt"):
        api.translate(relabelled(model, tmp_path / "future", format=99), [])


def test_a_converted_opus_mt_folder_plugs_in(toy, model, tmp_path):
    """transformers' converter leaves closing the source to the caller, and keeps one subword model for each side."""
    folder = tmp_path / "opus"
    folder.mkdir()
    for name in ("model.bin", "shared_vocabulary.json", "vmap.txt"):
        shutil.copy(model / name, folder)
    for name in ("source.spm", "target.spm"):
        shutil.copy(model / "sentencepiece.model", folder / name)
    write_json(folder / "config.json", read_json(model / "config.json") | {"add_source_eos": False})
    lines = toy.lines("dev", "source")
    assert list(api.translate(imported(tmp_path, path=folder), lines)) == list(api.translate(model, lines))


def test_a_checkpoint_from_stock_fairseq_train_plugs_in(toy, model, tmp_path):
    from tstbt.corpus.subwords import load_subwords

    subwords, project = load_subwords(model), Project(tmp_path)
    for side in specs.SIDES:
        write_lines(tmp_path / f"text.{side}", map(" ".join, subwords.encode(toy.lines("dev", side), out_type=str)))
    script = f"""
import sys, tstbt.nmt.repairs
from fairseq_cli import preprocess, train
sys.argv[1:] = "-s source -t target --trainpref text --validpref text --joined-dictionary --destdir bin".split()
sys.argv += ["--srcdict", {str(model / "dict.txt")!r}]
preprocess.cli_main()
sys.argv[1:] = '''bin --arch transformer --encoder-embed-dim 64 --encoder-ffn-embed-dim 128 --encoder-layers 2
  --decoder-layers 2 --encoder-attention-heads 4 --decoder-attention-heads 4 --encoder-normalize-before
  --decoder-normalize-before --share-all-embeddings --optimizer adam --lr 1e-12 --max-tokens 999 --max-update 1
  --num-workers 0 --cpu --distributed-world-size 1'''.split()
sys.argv += ["--finetune-from-model", {str(model / "checkpoint.pt")!r}]
train.cli_main()
"""
    project.call(sys.executable, "-c", script)
    files = ["--subwords", model / "sentencepiece.model", "--dictionary", "bin/dict.source.txt"]
    project.call("tstbt", "import-model", "checkpoints/checkpoint_last.pt", "made", "-l", "en-de", *files)
    lines = toy.lines("dev", "source")
    assert list(api.translate(tmp_path / "made", lines, exact=True)) == list(api.translate(model, lines, exact=True))
