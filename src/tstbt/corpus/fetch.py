"""The fetch stage: turn downloads, named sets and generated text into files."""

import shutil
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


def _downloaded(value: Any, folder: Path) -> Any:
    """Replace each address by the place of its file inside `folder`."""
    if isinstance(value, list):
        return [_downloaded(item, folder) for item in value]
    if not isinstance(value, dict):
        return value
    if "url" not in value:
        return {key: _downloaded(item, folder) for key, item in value.items()}
    place = f"{value_digest(value['url'])[:8]}-{file_name(value['url'])}"
    if not (folder / place).exists():
        # A copy, because DVC makes its outs read-only and the mirror is not ours to change.
        shutil.copyfile(download(value["url"], value.get("checksum")), folder / place)
    return {"fetched": place, "member": value.get("member")}


def fetch(spec: FetchSpec, space: Workspace) -> None:
    listings = []
    for corpus in spec.corpora:
        listing = listing_of(corpus, spec.languages)
        if corpus.generated:
            name = f"generated-{corpus.generated.part}-{corpus.generated.size}.tsv"
            write_generated(corpus.generated, spec.languages, spec.side, space.out / name)
            del listing["generated"]
            listing |= {"file": {"fetched": name}, "columns": {"source": 1, "target": 2, "origin": 3}}
        listings.append(_downloaded(listing, space.out))
    write_json(space.out / "corpora.json", listings)
