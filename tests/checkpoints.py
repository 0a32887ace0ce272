"""Small COMET, BLEURT and encoder checkpoints with random weights. Their scores mean nothing."""

import io
from collections.abc import Callable
from pathlib import Path

import sentencepiece
import torch
from ruamel.yaml import YAML

Predictor = Callable[[list[tuple[str, str, str]]], list[float]]


def _sentencepiece(path: Path, lines: list[str], **options: object) -> Path:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        hard_vocab_limit=False,
        minloglevel=2,
        **options,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.getvalue())
    return path


def build_encoder(folder: Path, lines: list[str], size: int = 500, width: int = 32, layers: int = 2) -> Path:
    from tokenizers import SentencePieceBPETokenizer, processors
    from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizerFast

    pieces = SentencePieceBPETokenizer()
    pieces.train_from_iterator(
        lines, size, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False
    )
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = XLMRobertaTokenizerFast(tokenizer_object=pieces._tokenizer)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=4,
        intermediate_size=4 * width,
        max_position_embeddings=514,
    )
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


def build_comet(folder: Path, encoder: Path, old_layout: bool = False, without: str | None = None) -> Path:
    from comet.models import RegressionMetric
    from pytorch_lightning import __version__
    from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint

    torch.manual_seed(0)
    model = RegressionMetric(pretrained_model=str(encoder), hidden_sizes=[32])
    checkpoint = {
        "state_dict": {name: value for name, value in model.state_dict().items() if name != without},
        "hyper_parameters": dict(model.hparams),
        "pytorch-lightning_version": __version__,
    }
    if old_layout:
        callbacks = {ModelCheckpoint: {"best_model_score": torch.tensor(0.5)}, EarlyStopping: {"wait_count": 0}}
        checkpoint |= {"pytorch-lightning_version": "1.3.5", "callbacks": callbacks, "epoch": 1, "global_step": 9}
    (folder / "checkpoints").mkdir(parents=True)
    torch.save(checkpoint, folder / "checkpoints" / "model.ckpt")
    YAML().dump({"class_identifier": "regression_metric"}, folder / "hparams.yaml")
    return folder


def build_bleurt(folder: Path, lines: list[str], size: int = 500, width: int = 32, layers: int = 2) -> Path:
    from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification
    from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer

    pieces = _sentencepiece(
        folder / "pieces.model", lines, vocab_size=size, control_symbols=["[CLS]", "[SEP]", "[MASK]", "<pad>"]
    )
    tokenizer = BleurtSPTokenizer(str(pieces))
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = BleurtConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        embedding_size=width,
        num_hidden_layers=layers,
        num_attention_heads=4,
        intermediate_size=4 * width,
        num_labels=1,
        initializer_range=0.2,
    )
    BleurtForSequenceClassification(config).save_pretrained(folder)
    return folder


def comet_predictor(folder: Path) -> Predictor:
    """COMET's own way, with its cache on as in `comet-score`."""
    from comet import load_from_checkpoint
    from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint

    with torch.serialization.safe_globals([ModelCheckpoint, EarlyStopping]):
        model = load_from_checkpoint(str(folder / "checkpoints" / "model.ckpt"))
    model.set_embedding_cache()

    def predict(triples: list[tuple[str, str, str]]) -> list[float]:
        samples = [dict(zip(("src", "mt", "ref"), triple, strict=True)) for triple in triples]
        return model.predict(samples, gpus=0, progress_bar=False, num_workers=0).scores

    return predict


def bleurt_predictor(folder: Path) -> Predictor:
    """bleurt-pytorch's own way, in batches of 16."""
    from bleurt_pytorch import BleurtForSequenceClassification
    from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer

    model = BleurtForSequenceClassification.from_pretrained(folder).eval()
    tokenizer = BleurtSPTokenizer.from_pretrained(folder)

    @torch.no_grad()
    def predict(triples: list[tuple[str, str, str]]) -> list[float]:
        scores = []
        for start in range(0, len(triples), 16):
            _, candidates, references = map(list, zip(*triples[start : start + 16], strict=True))
            options = {"padding": True, "truncation": "longest_first", "max_length": 512, "return_tensors": "pt"}
            scores += model(**tokenizer(references, candidates, **options)).logits.flatten().tolist()
        return scores

    return predict
