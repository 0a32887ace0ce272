"""The joint SentencePiece vocabulary, numbered as fairseq numbers its dictionary."""

from itertools import chain, islice
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from tstbt.config.specs import SubwordsSpec, Workspace
from tstbt.errors import SettingsError
from tstbt.files import count_lines, stored_lines

MODEL = "sentencepiece.model"
BOS, PAD, EOS, UNK, TAG, FILLER = range(6)
# Longer segments are cut, and counted. fairseq's position table has 1,024 rows.
MAX_PIECES = 1000
_SAMPLE_PAIRS = 1_000_000


def load_subwords(folder: Path) -> SentencePieceProcessor:
    return SentencePieceProcessor(model_file=str(folder / MODEL))


def pieces_of(subwords: SentencePieceProcessor) -> list[str]:
    return [subwords.id_to_piece(number) for number in range(len(subwords))]


def learn_subwords(spec: SubwordsSpec, space: Workspace) -> None:
    stride = -(-count_lines(spec.bitext / "source.txt") // _SAMPLE_PAIRS)
    sample = chain(
        *(islice(stored_lines(spec.bitext / f"{side}.txt"), 0, None, stride) for side in ("source", "target"))
    )
    with (space.out / MODEL).open("wb") as model:
        try:
            SentencePieceTrainer.train(
                sentence_iterator=sample,
                model_writer=model,
                model_type="bpe",
                vocab_size=spec.size,
                hard_vocab_limit=False,
                # Together these make encoding lossless: no character is folded or unknown.
                normalization_rule_name="identity",
                byte_fallback=True,
                bos_id=BOS,
                pad_id=PAD,
                eos_id=EOS,
                unk_id=UNK,
                # Control symbols are never produced from text, so a sentence that holds "<T>" stays text.
                control_symbols=["<T>", "<BLANK>"],
                # The thread count is stored in the model, whose hash must not depend on the machine.
                num_threads=4,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise SettingsError(f"data.vocabulary: cannot learn {spec.size} pieces: {error}") from None
