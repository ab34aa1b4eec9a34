import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from material import story

from rnnchat.engine import UserError, read_corpus
from rnnchat.engine.corpus.reader import Reader
from rnnchat.engine.system import cache
from rnnchat.engine.system.jobs import finish
from rnnchat.plugins import Document
from rnnchat.plugins.sources import download, named

TEXT = story(100)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.agent = self.headers["User-Agent"]
        if self.path == "/stall":
            self.server.closing.wait(5)
            return
        body = self.server.files.get(self.path.partition("?")[0], b"")
        self.send_response(302 if self.path == "/moved" else 200 if body else 404)
        self.send_header("Location", "/input.txt")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path.endswith("?cut") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.asked = {"/input.txt": TEXT.encode()}, []
        server.closing = threading.Event()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("RNNCHAT_CORPUS_MIRROR", server.url)
        monkeypatch.setenv("RNNCHAT_GUTENBERG_MIRROR", server.url + "/{id}.txt")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def publish(server, monkeypatch):
    def publish(key, content):
        url, _ = named.FILES[key]
        server.files["/" + url.rpartition("/")[2]] = content
        monkeypatch.setitem(named.FILES, key, (url, hashlib.sha256(content).hexdigest()))

    return publish


def split(corpus, part):
    return [(d.text, d.label) for d in Reader(corpus, split=part) if isinstance(d, Document)]


def test_redirect_then_offline(server):
    assert next(read_corpus(server.url + "/moved")).text == TEXT
    server.shutdown()
    server.server_close()
    assert next(read_corpus(server.url + "/moved")).text == TEXT


@pytest.mark.parametrize(
    ("path", "cause"), [("/none", "404"), ("/stall", "stalled"), ("/input.txt?cut", "cut off")]
)
def test_failures_leave_nothing(server, home, monkeypatch, path, cause):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.3)
    with pytest.raises(UserError, match=cause):
        list(read_corpus(server.url + path))
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_wrong_checksum(server):
    with pytest.raises(UserError, match="checksum"):
        list(read_corpus("shakespeare"))


def test_a_named_corpus_is_fetched_once_and_split(server, publish):
    publish("shakespeare", TEXT.encode())
    (train, _), (test, _) = split("shakespeare", "train") + split("shakespeare", "test")
    assert train + test == TEXT and len(train) == int(0.9 * len(TEXT))
    assert server.asked == ["/input.txt"]


def test_labelled_corpora(publish):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name in ("train/pos/0_9", "train/unsup/0_0", "train/urls_pos", "test/neg/0_1"):
            member = tarfile.TarInfo(f"aclImdb/{name}.txt")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    publish("imdb", buffer.getvalue())
    publish("nsmc-test", "id\tdocument\tlabel\n1\t좋다\t1\n2\t싫다\t0\n".encode())
    assert split("imdb", "train") == [("train/pos/0_9", "positive")]
    assert split("imdb", "test") == [("test/neg/0_1", "negative")]
    assert split("nsmc", "test") == [("좋다", "positive"), ("싫다", "negative")]


def test_gutenberg(server):
    server.files["/11.txt"] = TEXT.encode()
    assert split("gutenberg:11", "train") == [(TEXT, None)]


def test_a_model_holds_no_credential_or_path(server, rnnchat, tmp_path):
    url = server.url.replace("//", "//me:hunter2@") + "/input.txt?key=hunter2"
    content = Path(rnnchat.json("train", url, "--epochs", 1)["path"]).read_bytes()
    assert b"hunter2" not in content and str(tmp_path).encode() not in content


def test_a_download_says_what_asks_for_it(server):
    list(read_corpus(server.url + "/input.txt"))
    assert server.agent.startswith("rnnchat/")


def test_a_download_outlives_clearing_until_it_has_been_read(server, home):
    def clear_elsewhere(_=None):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(cache.clear).result()

    job = download.download(server.url + "/input.txt", "it", home / "cache" / "downloads")
    path = finish(job, clear_elsewhere)
    clear_elsewhere()
    assert path.read_bytes() == TEXT.encode()
    cache.clear()
    assert not list(path.parent.iterdir())


def test_a_damaged_download_is_fetched_again(server):
    server.files["/11.txt"] = TEXT.encode()
    list(read_corpus("gutenberg:11"))
    cache.entries("downloads")[0].write_text("Something else entirely.")
    assert split("gutenberg:11", "train") == [(TEXT, None)]
