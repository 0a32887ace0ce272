"""Opening users' files, compressed or inside archives. Members are streamed and never unpacked."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tstbt.config.data import File
from tstbt.errors import DataError

MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 64 << 20
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class _Bounded(io.RawIOBase):
    def __init__(self, stream: IO[bytes], file: File, limit: int) -> None:
        self._stream, self._file, self._left = stream, file, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except OSError as error:
            raise DataError(f"{self._file} cannot be read: {error}") from None
        self._left -= len(data)
        if self._left < 0:
            raise _too_large(self._file)
        buffer[: len(data)] = data
        return len(data)


def _too_large(file: File) -> DataError:
    return DataError(f"{file} expands to more than {MAX_EXPANSION} times its size, which is the limit.")


def _choose_member(names: list[str], file: File) -> str:
    for name in names:
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise DataError(f"{file}: member '{name}' points outside the archive; members must stay inside it.")
    visible = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    pattern = file.member or "*"
    matches = [name for name in visible if name == pattern] or [
        name for name in visible if fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")
    ]
    if len(matches) != 1:
        listing = ", ".join((matches or visible)[:12])
        raise DataError(f"{file}: `member` must name exactly one file, but {len(matches)} fit. It holds: {listing}")
    return matches[0]


def _open_member(path: Path, file: File, limit: int, stack: ExitStack) -> tuple[str, Any]:
    if path.name.lower().endswith(".zip"):
        zipped = stack.enter_context(zipfile.ZipFile(path))
        name = _choose_member([entry.filename for entry in zipped.infolist() if not entry.is_dir()], file)
        return name, zipped.open(name)
    if path.name.lower().endswith(_TAR_ENDINGS):
        tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
        names = []
        for entry in tar:
            if entry.offset_data + entry.size > limit:
                raise _too_large(file)
            if entry.isfile():
                names.append(entry.name)
        name = _choose_member(names, file)
        return name, tar.extractfile(name)
    if file.member:
        raise DataError(f"{file}: `member` needs a zip or tar archive.")
    return path.name, path.open("rb")


@contextmanager
def open_bytes(file: File) -> Iterator[tuple[str, IO[bytes]]]:
    """The name of the content, without its compression ending, and the content."""
    path = file.path
    if path is None or not path.exists() or path.is_dir():
        raise DataError(f"{file} is a folder, not a file." if path and path.is_dir() else f"{file} does not exist.")
    limit = max(MAX_EXPANSION * path.stat().st_size, ALWAYS_ALLOWED_BYTES) if path.is_file() else 1 << 62
    try:
        with ExitStack() as stack:
            name, stream = _open_member(path, file, limit, stack)
            stack.enter_context(stream)
            ending = PurePosixPath(name).suffix.lower()
            if ending in _DECOMPRESSORS:
                name, stream = name[: -len(ending)], stack.enter_context(_DECOMPRESSORS[ending](stream))
            yield name, io.BufferedReader(_Bounded(stream, file, limit), 1 << 18)
    except _DAMAGE as error:
        raise DataError(f"{file} is damaged or cut short: {error}") from None
