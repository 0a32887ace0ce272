import shutil
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
import torch
from toys import run, workspace

from tstbt.config.method import Search, Training
from tstbt.corpus.subwords import load_subwords
from tstbt.errors import ModelError
from tstbt.files import content_digest, read_json, write_lines
from tstbt.nmt import plugin
from tstbt.nmt.checkpoints import load_tensors
from tstbt.nmt.decoding import Translator
from tstbt.nmt.gpu_trial import try_gpu
from tstbt.nmt.mixture import Mixture
from tstbt.nmt.training import should_stop, train


def weights(folder: Path) -> dict[str, torch.Tensor]:
    return load_tensors(folder / "checkpoint.pt")["model"]


def test_a_tiny_model_learns(toy, model):
    output = Translator(model, Search()).translate(toy.lines("dev", "source")).lines
    assert sacrebleu.corpus_bleu(output, [toy.lines("dev", "target")]).score > 20
    curve = read_json(model / "curve.json")
    best = min(curve, key=lambda point: point["dev_perplexity"])
    assert best["dev_perplexity"] < curve[0]["dev_perplexity"] / 2
    assert read_json(model / "training.json")["chosen_updates"] == [best["update"]]


def test_the_fast_search_keeps_to_the_pieces_of_the_training_targets(toy, model, tmp_path):
    subwords = load_subwords(model)
    taught = {piece for line in subwords.encode(toy.lines("bitext", "target"), out_type=str) for piece in line}
    assert set((model / "vmap.txt").read_text("utf-8").split()) == taught
    narrowed = shutil.copytree(model, tmp_path / "narrowed")
    write_lines(narrowed / "vmap.txt", ["\t."])
    fast, exact = (
        "".join(Translator(narrowed, Search(quantised=quantised)).translate(toy.lines("dev", "source")).lines)
        for quantised in (True, False)
    )
    assert set(fast) == {"."} < set(exact)


def test_float32_output_matches_fairseq(toy, model):
    from fairseq import checkpoint_utils
    from fairseq.data import Dictionary, data_utils
    from fairseq.sequence_generator import SequenceGenerator
    from fairseq.tasks.translation import TranslationConfig, TranslationTask

    dictionary, subwords = Dictionary.load(str(model / "dict.txt")), load_subwords(model)
    task = TranslationTask(TranslationConfig(), dictionary, dictionary)
    models, _ = checkpoint_utils.load_model_ensemble([str(model / "checkpoint.pt")], task=task)
    sources = toy.lines("dev", "source")
    encoded = [
        dictionary.encode_line(" ".join(subwords.encode(s, out_type=str)), add_if_not_exist=False) for s in sources
    ]
    tokens = data_utils.collate_tokens([one.long() for one in encoded], dictionary.pad(), left_pad=True)
    sample = {"net_input": {"src_tokens": tokens, "src_lengths": (tokens != dictionary.pad()).sum(1)}}
    results = SequenceGenerator(models, dictionary, beam_size=5).generate(models, sample)
    expected = [subwords.decode(dictionary.string(best["tokens"]).split()) for best, *_ in results]
    assert Translator(model, Search(beam=5)).translate(sources).lines == expected


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU uses fairseq's own kernels")
@pytest.mark.parametrize("pre_norm", [True, False])
def test_cpu_kernels_give_fairseqs_loss_and_gradients(toy, tmp_path, pre_norm):
    spec = toy.spec(dropout=0, precision="fp32", pre_norm=pre_norm)
    trainer = plugin.build_trainer(spec, str(tmp_path))
    fast, task = trainer.get_model(), trainer.task
    stock = plugin.TranslationTask.build_model(task, trainer.cfg.model)
    stock.load_state_dict(fast.state_dict())
    sample = plugin.as_sample(*Mixture(spec.parts, 1).pairs(np.arange(70)))
    loss, _, log = task.train_step(sample, fast, trainer.get_criterion(), trainer.optimizer)
    expected, _, expected_log = trainer.get_criterion()(stock, sample)
    expected.backward()
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    assert log["nll_loss"].item() == pytest.approx(expected_log["nll_loss"].item(), rel=1e-5)
    for ours, theirs in zip(fast.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=2e-3, rtol=1e-3)


def test_cpu_dropout_keeps_the_rate_and_the_mean():
    dropped = plugin.cpu.dropout(torch.nn.Dropout(0.3), torch.ones(999, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("torn", [False, True])
def test_an_interrupted_training_ends_as_an_undisturbed_one(toy, tmp_path, torn, capfd):
    spec = toy.spec(average_best=2, batch_tokens=4096)

    def interrupt(curve):
        if len(curve) == 2:
            raise KeyboardInterrupt

    space = workspace(tmp_path / "disturbed")
    with pytest.raises(KeyboardInterrupt):
        train(spec, space, interrupt)
    if torn:
        last = space.scratch / "last.pt"
        last.write_bytes(last.read_bytes()[:50_000])
    train(spec, space)
    assert f"Resuming from update {4 if torn else 8}" in capfd.readouterr().err
    assert content_digest(space.out) == content_digest(run(train, spec, tmp_path / "calm"))


def test_direct_step_two_moves_no_encoder_weight_but_the_whole_decoder(toy, model, tmp_path):
    spec = toy.spec(average_best=3).model_copy(update={"start_from": model, "freeze_encoder": True})
    tuned = run(train, spec, tmp_path)
    before, after = weights(model), weights(tuned)
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert not [name for name in moved if name.startswith("encoder.")]
    assert {"decoder.embed_tokens.weight", "decoder.output_projection.weight", "decoder.layers.0.fc1.weight"} <= moved
    assert Translator(tuned, Search()).translate(["The man bought a car."]).lines[0]


@pytest.mark.skipif(torch.cuda.device_count() == 1, reason="needs two GPUs or none")
def test_two_processes_share_an_update_that_one_would_make_alone(toy, tmp_path):
    spec = toy.spec(batches_per_update=2, dropout=0, precision="fp32")
    alone, shared = (read_json(run(train, spec, tmp_path / str(n), processes=n) / "curve.json") for n in (1, 2))
    assert [point["dev_perplexity"] for point in shared] == pytest.approx(
        [p["dev_perplexity"] for p in alone], rel=1e-3
    )


@pytest.mark.parametrize(
    ("perplexities", "stops"),
    [
        ([], False),
        ([9, 8, 8.5], False),
        ([9, 8, 8.5, 7.95], True),
        ([9, 8, 8.5, 7.5], False),
        ([9, 8, 7, 6, 5, 4], True),
    ],
)
def test_stopping_rule(perplexities, stops):
    training = Training.model_validate({"patience": 2, "min_improvement": 0.01, "max_updates": 6})
    curve = [{"update": number, "dev_perplexity": value} for number, value in enumerate(perplexities, 1)]
    assert should_stop(curve, training) == stops


def test_a_checkpoint_never_runs_pickled_code(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"model": Touch()}, tmp_path / "model.pt")
    with pytest.raises(ModelError, match="pickled code"):
        load_tensors(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_divergence_is_named(toy, tmp_path):
    with pytest.raises(ModelError, match="diverged"):
        run(train, toy.spec(learning_rate=1e30, warmup=1), tmp_path)


def test_the_trial_that_check_makes_of_a_gpu_also_runs_without_one(capfd):
    try_gpu()
    assert "fairseq" not in capfd.readouterr().out
