"""Trained models on any file."""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from tstbt.cli.options import EXISTING, FILE, NEW, POSITIVE, encoding_option, languages_option
from tstbt.config.names import REWRITE_BEAM, VARIANTS
from tstbt.errors import ModelError

_beam = click.option("--beam", type=POSITIVE, default=5, show_default=True)
_rewrite_beam = partial(
    click.option, type=POSITIVE, default=REWRITE_BEAM, show_default=True, help="Faithful TST uses at least 5."
)
_seed = click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True)
_exact = click.option("--exact", is_flag=True, help="Decode in float32, as test sets are, not in int8 or fp16.")


def _streaming(command: Callable[..., None]) -> Callable[..., None]:
    output = click.option("-o", "--output", type=NEW, help="By default, standard output.")
    text = click.argument("text", type=click.Path(exists=True, dir_okay=False, allow_dash=True), default="-")
    explanation = "Lines decoded together. With 1, each line is answered at once."
    buffer = click.option("--buffer-lines", type=POSITIVE, default=5000, show_default=True, help=explanation)
    return text(output(encoding_option(buffer(command))))


def _read(text: str, encoding: str) -> Iterator[str]:
    from tstbt.config.data import Corpus, File
    from tstbt.config.params import validated
    from tstbt.corpus.lines import decoded_lines, raw_lines

    encoding = validated(Corpus, {"file": text, "encoding": encoding}).encoding
    if text == "-":
        return decoded_lines(sys.stdin.buffer, "standard input", encoding)
    return raw_lines(File(path=Path(text)), encoding)


def _write(lines: Iterable[str], output: Path | None, counts: Counter[str]) -> None:
    from tstbt import progress
    from tstbt.files import write_lines

    lines = progress.bar("decode", lines, unit_scale=True)
    if output and (output.is_file() or not output.exists()):
        write_lines(output.resolve(), lines)
    else:
        with click.open_file(str(output or "-"), "wb") as stream:
            for line in lines:
                stream.write(f"{line}\n".encode())
                stream.flush()
    if shown := [f"{what.replace('_', ' ')}: {count:,}" for what, count in counts.items() if count]:
        progress.say(", ".join(shown))


@click.command()
@click.argument("model", type=EXISTING)
@_streaming
@_beam
@click.option("--sampling", is_flag=True, help="Sample in place of searching.")
@click.option("--top-k", type=click.IntRange(min=0), default=0, help="Sample among this many pieces; 0 is all.")
@_seed
@_exact
def translate(model: Path, text: str, output: Path | None, encoding: str, **options: Any) -> None:
    """Translate a file or standard input, line for line."""
    from tstbt import api

    counts: Counter[str] = Counter()
    _write(api.translate(model, _read(text, encoding), counts=counts, **options), output, counts)


@click.command()
@click.argument("model", type=EXISTING)
@_streaming
@_rewrite_beam("--beam")
@_exact
def restyle(model: Path, text: str, output: Path | None, encoding: str, **options: Any) -> None:
    """Rewrite translated text in a natural style, line for line."""
    from tstbt import api

    counts: Counter[str] = Counter()
    _write(api.restyle(model, _read(text, encoding), counts=counts, **options), output, counts)


@click.command()
@click.argument("reverse", type=EXISTING)
@_streaming
@click.option("--tst", type=EXISTING, help="A TST model. Without one, the pairs are plain back-translations.")
@click.option("--variant", type=click.Choice(VARIANTS), default="beam", show_default=True)
@_beam
@_rewrite_beam("--rewrite-beam")
@_seed
@_exact
def augment(reverse: Path, text: str, output: Path | None, encoding: str, **options: Any) -> None:
    """Turn monolingual target text into tab-separated TST BT pairs, for any toolkit."""
    from tstbt import api

    counts: Counter[str] = Counter()
    pairs = api.augment(reverse, _read(text, encoding), counts=counts, **options)
    _write(map("\t".join, pairs), output, counts)


@click.command()
@click.argument("path", type=EXISTING)
@click.argument("out", type=NEW)
@languages_option()
@click.option("--subwords", type=FILE, help="The SentencePiece model.")
@click.option("--dictionary", type=FILE, help="A checkpoint's fairseq dictionary.")
@click.option("--target-subwords", type=FILE)
@click.option("--target-dictionary", type=FILE)
def import_model(out: Path, languages: dict[str, str], **model: Path | None) -> None:
    """Make a model folder from a fairseq checkpoint or a CTranslate2 model."""
    from tstbt.config.params import ExistingModel, validated
    from tstbt.config.specs import ImportSpec, Workspace
    from tstbt.nmt import importing

    if out.exists():
        raise ModelError(f"{out} already exists, and is left as it is.")
    existing = validated(ExistingModel, model)
    spec = ImportSpec(model=existing, source_language=languages["source"], target_language=languages["target"])
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as temporary:
        made = Path(temporary, "model")
        made.mkdir()
        importing.import_model(spec, Workspace(made, Path(temporary)))
        made.rename(out)
