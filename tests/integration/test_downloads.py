import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tstbt.corpus.download import download
from tstbt.errors import DataError

CONTENT = bytes(range(256)) * 2000
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Hangs up halfway through any request that starts from the beginning."""
    starts = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            starts.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(CONTENT) - start))
            self.end_headers()
            self.wfile.write(CONTENT[start:] if start else CONTENT[: len(CONTENT) // 2])

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TSTBT_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/corpus.gz", starts
        running.shutdown()


def test_a_broken_download_resumes_and_is_then_cached(server):
    url, starts = server
    assert download(url, CHECKSUM).read_bytes() == download(url, CHECKSUM).read_bytes() == CONTENT
    assert len(starts) == 2
    assert starts[1] > 0


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    with pytest.raises(DataError, match="checksum"):
        download(server[0], "sha256:" + "0" * 64)
    assert not list(tmp_path.rglob("corpus.gz*"))


def test_the_mirror_is_searched_by_name_and_checksum(server, tmp_path):
    for folder, content in (("a", b"same name"), ("b", CONTENT)):
        (tmp_path / "mirror" / folder).mkdir(parents=True)
        (tmp_path / "mirror" / folder / "corpus.gz").write_bytes(content)
    assert download(server[0], CHECKSUM) == tmp_path / "mirror" / "b" / "corpus.gz"
    assert not server[1]
