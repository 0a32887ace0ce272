"""Downloads that resume and are checked."""

import hashlib
import os
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
from filelock import FileLock

from tstbt import progress
from tstbt.errors import DataError
from tstbt.files import value_digest

MIRROR_VARIABLE = "TSTBT_MIRROR"
_ATTEMPTS = 3


def file_name(url: str) -> str:
    return PurePosixPath(urlsplit(url).path).name or "download"


def _has_checksum(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def in_mirror(url: str, checksum: str | None) -> Path | None:
    """A file in the mirror with this name and checksum. Without a checksum, the name must be unique there."""
    if not (mirror := os.environ.get(MIRROR_VARIABLE)):
        return None
    name = file_name(url)
    named = sorted(Path(folder, name) for folder, _, names in os.walk(mirror, followlinks=True) if name in names)
    if checksum is None:
        return named[0] if len(named) == 1 else None
    return next((path for path in named if _has_checksum(path, checksum)), None)


def _continue_download(url: str, partial: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            return
        response.raise_for_status()
        start = have if response.status_code == requests.codes.partial_content else 0
        size = response.headers.get("Content-Length")
        total = start + int(size) if size else None
        with (
            partial.open("ab" if start else "wb") as file,
            progress.bar(file_name(url), unit="B", unit_scale=True, initial=start, total=total) as bar,
        ):
            for block in response.iter_content(1 << 16):
                bar.update(file.write(block))


def download(url: str, checksum: str | None) -> Path:
    """The file, from the mirror, the user's cache or the network."""
    if mirrored := in_mirror(url, checksum):
        return mirrored
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tstbt"
    path = cache / value_digest([url, checksum]) / file_name(url)
    partial = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / ".lock"):
        if path.exists():
            return path
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _continue_download(url, partial)
                break
            except requests.RequestException as error:
                if attempt == _ATTEMPTS or isinstance(error, requests.HTTPError):
                    raise DataError(
                        f"Cannot download {url}: {error}\nRun again to resume, or put {path.name} "
                        f"in a folder and name that folder in {MIRROR_VARIABLE}."
                    ) from None
        if checksum and not _has_checksum(partial, checksum):
            partial.unlink()
            raise DataError(f"{url} does not have the checksum {checksum}, so the download was discarded.")
        partial.replace(path)
    return path
