"""Corpora named by their sacreBLEU or mtdata ids. The libraries say where the files are; our readers read them."""

from typing import Any

from tstbt.config.base import unknown_name
from tstbt.config.data import Corpus, Languages
from tstbt.corpus.segment import base_language
from tstbt.errors import SettingsError

# The fields of a `Corpus`, except that mtdata knows no checksum for a download.
Listing = dict[str, Any]


def sacrebleu_listing(corpus: Corpus, languages: Languages) -> Listing:
    from sacrebleu.dataset import DATASETS

    if corpus.sacrebleu not in DATASETS:
        raise SettingsError(unknown_name("sacreBLEU test set", str(corpus.sacrebleu), list(DATASETS)))
    dataset = DATASETS[corpus.sacrebleu]
    codes = [base_language(languages.source), base_language(languages.target)]
    pair = "-".join(reversed(codes) if corpus.swapped else codes)
    if pair not in dataset.langpairs:
        raise SettingsError(f"{corpus.sacrebleu} has no {pair}, only {', '.join(dataset.langpairs)}.")
    entry = dataset.langpairs[pair]
    members = [entry["path"]] if isinstance(entry, dict) else entry
    archives = [
        {"url": url, "checksum": f"md5:{md5}" if md5 else None}
        for url, md5 in zip(dataset.data, dataset.md5 or [None] * len(dataset.data), strict=True)
    ]
    if type(dataset).__name__ == "IWSLTXMLDataset":
        archives = [archive for archive in archives if archive["url"].endswith(f"/{pair}.tgz")] + [
            archive for archive in archives if archive["url"].endswith(f"/{'-'.join(pair.split('-')[::-1])}.tgz")
        ]
        files = [
            next(archive for archive in archives if archive["url"].endswith(f"/{member.split('/')[0]}.tgz"))
            | {"member": member}
            for member in members
        ]
    elif len(archives) == 1 and type(dataset).__name__ != "TSVDataset":
        files = [archives[0] | {"member": member} for member in members]
    else:
        raise SettingsError(
            f"{corpus.sacrebleu} is spread over several downloads. Save it with "
            f"`sacrebleu -t {corpus.sacrebleu} -l {pair} --echo src` (and `ref`), and give those files."
        )
    if len(files) == 1:
        return {"file": files[0]}
    return {"source": files[1], "target": files[:1]} if corpus.swapped else {"source": files[0], "target": files[1:]}


def mtdata_listing(corpus: Corpus, languages: Languages) -> Listing:
    from mtdata.entry import DatasetId
    from mtdata.index import INDEX
    from mtdata.iso import iso3_code

    try:
        entry = INDEX[DatasetId.parse(str(corpus.mtdata))]
    except Exception as error:
        raise SettingsError(f"mtdata does not know '{corpus.mtdata}': {error}") from None
    wanted = [iso3_code(base_language(code)) for code in (languages.source, languages.target)]
    held = [tag.lang for tag in entry.did.langs]
    if not set(held) <= set(wanted):
        raise SettingsError(f"{corpus.mtdata} is not in {languages.source} and {languages.target}.")
    urls = [entry.url] if isinstance(entry.url, str) else list(entry.url)
    files = [{"url": urls[0], "member": member} for member in entry.in_paths or []] or [{"url": url} for url in urls]
    order = 1 if held == wanted else -1
    if len(files) == 2:
        source, target = files[::order]
        return {"source": source, "target": [target]}
    if len(held) == 1:
        return {"file": files[0], "format": "text"}
    if "tmx" in (entry.in_ext or entry.ext):
        return {"file": files[0], "format": "tmx"}
    if "xml" in (entry.in_ext or entry.ext):
        return {"file": files[0], "format": "xml"}
    first, second = (entry.cols or (0, 1))[::order]
    return {"file": files[0], "format": "tsv", "columns": {"source": first + 1, "target": second + 1}}
