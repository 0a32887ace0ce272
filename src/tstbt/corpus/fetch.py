"""The fetch stage: turn downloads, named sets and generated text into files."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tstbt.config.data import Corpus, Languages
from tstbt.config.specs import FetchSpec, Workspace
from tstbt.corpus.catalogues import Listing, mtdata_listing, sacrebleu_listing
from tstbt.corpus.download import download, file_name
from tstbt.corpus.generated import write_generated
from tstbt.files import value_digest, write_json


def listing_of(corpus: Corpus, languages: Languages) -> Listing:
    listing = corpus.model_dump(mode="json", exclude_defaults=True, exclude={"sacrebleu", "mtdata", "swapped"})
    if corpus.sacrebleu:
        return sacrebleu_listing(corpus, languages) | listing
    return mtdata_listing(corpus, languages) | listing if corpus.mtdata else listing


def _with_files(value: Any, place: Callable[[str, Path], dict[str, str]]) -> Any:
    """Replace each address in a listing by what `place` makes of the address and its downloaded file."""
    if isinstance(value, list):
        return [_with_files(item, place) for item in value]
    if not isinstance(value, dict):
        return value
    if "url" not in value:
        return {key: _with_files(item, place) for key, item in value.items()}
    return place(value["url"], download(value["url"], value.get("checksum"))) | {"member": value.get("member")}


def downloaded(corpus: Corpus, languages: Languages) -> Corpus:
    """The corpus as local files in the mirror or the cache."""
    return Corpus.model_validate(_with_files(listing_of(corpus, languages), lambda _, path: {"path": str(path)}))


def fetch(spec: FetchSpec, space: Workspace) -> None:
    def keep(url: str, path: Path) -> dict[str, str]:
        name = f"{value_digest(url)[:8]}-{file_name(url)}"
        if not (space.out / name).exists():
            # A copy, because DVC makes its outs read-only and the mirror is not ours to change.
            shutil.copyfile(path, space.out / name)
        return {"fetched": name}

    listings = []
    for corpus in spec.corpora:
        listing = listing_of(corpus, spec.languages)
        if corpus.generated:
            name = f"generated-{corpus.generated.part}-{corpus.generated.size}.tsv"
            write_generated(corpus.generated, spec.languages, spec.side, space.out / name)
            del listing["generated"]
            listing |= {"file": {"fetched": name}, "columns": {"source": 1, "target": 2, "origin": 3}}
        listings.append(_with_files(listing, keep))
    write_json(space.out / "corpora.json", listings)
