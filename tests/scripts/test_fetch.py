import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest

from scripts.corpora import fetch as fetching
from scripts.corpora.fetch import fetch
from scripts.corpora.manifest import digest, read_manifest, verified_downloads
from spacy_ssprpn.errors import InputError

ASSETS = Path(__file__).parents[2] / "assets"
FILES = {"data/a.mrg": "one\n", "data/b.mrg": "two\n", "data/other.txt": "not listed\n"}


def pack(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"bank-0123/{name}", content)


@pytest.fixture
def assets(tmp_path, write):
    paths = [write(content, f"mirror/bank/{name}") for name, content in FILES.items()]
    pack(tmp_path / "bank.zip", FILES)
    group = {"folder": "data", "patterns": ["*.mrg"], "files": 2, "sha256": digest(paths[:2])}
    source = {"url": (tmp_path / "bank.zip").as_uri(), "mirror": "bank", "groups": [group]}
    manifest = {"version": 1, "sources": {"bank": source}}
    return write(json.dumps(manifest), "assets/manifest.json").parent


def fetched(assets):
    return sorted(path.name for path in (assets / "downloads").rglob("*") if path.is_file())


def test_download_takes_only_the_listed_files_and_only_once(tmp_path, assets):
    fetch(assets, None, print)
    (tmp_path / "bank.zip").unlink()
    fetch(assets, None, print)
    assert fetched(assets) == ["a.mrg", "b.mrg"]
    assert (verified_downloads(assets) / "bank/data/b.mrg").read_text() == "two\n"


def test_mirror_needs_no_url_and_may_have_windows_line_ends(tmp_path, assets, write):
    (tmp_path / "bank.zip").unlink()
    write("one\r\n", "mirror/bank/data/a.mrg")
    fetch(assets, tmp_path / "mirror", print)
    assert fetched(assets) == ["a.mrg", "b.mrg"]


def test_mirror_may_hold_a_zip(tmp_path, assets):
    shutil.rmtree(tmp_path / "mirror/bank")
    (tmp_path / "bank.zip").rename(tmp_path / "mirror/bank")
    fetch(assets, tmp_path / "mirror", print)
    assert fetched(assets) == ["a.mrg", "b.mrg"]


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda path: pack(path, {**FILES, "data/a.mrg": "1"}), r"bank/data/\*.mrg fails its SHA"),
        (lambda path: pack(path, {"data/a.mrg": "one\n"}), "1 of the listed files instead of 2"),
        (lambda path: pack(path, {"data/a.mrg": "one\n", "data/c.mrg": "two\n"}), "SHA-256"),
        (lambda path: path.write_text("<html>"), "not a zip file"),
        (Path.unlink, "use --mirror"),
    ],
)
def test_a_bad_download_fails_and_leaves_nothing(tmp_path, assets, spoil, message):
    spoil(tmp_path / "bank.zip")
    with pytest.raises(InputError, match=message):
        fetch(assets, None, print)
    assert not fetched(assets)


def test_a_mirror_without_the_source_is_named(tmp_path, assets):
    with pytest.raises(InputError, match="empty.bank: .*put an unchanged copy"):
        fetch(assets, tmp_path / "empty", print)


def test_archive_members_cannot_escape(tmp_path, assets):
    pack(tmp_path / "bank.zip", {**FILES, "../../x.mrg": "", "data/../../../../x.mrg": ""})
    fetch(assets, None, print)
    assert not list(tmp_path.rglob("x.mrg"))


def test_an_oversized_archive_is_refused(assets, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_EXTRACTED_BYTES", 5)
    with pytest.raises(InputError, match="unpacks to over 5 bytes"):
        fetch(assets, None, print)


def test_a_changed_file_is_noticed_and_fetched_again(assets, write):
    fetch(assets, None, print)
    changed = write("edited", "assets/downloads/bank/data/a.mrg")
    with pytest.raises(InputError, match="SHA-256 check; run `python -m scripts fetch`"):
        verified_downloads(assets)
    with pytest.raises(InputError, match="a.mrg: .*--overwrite"):
        fetch(assets, None, print)
    assert changed.read_text() == "edited"
    fetch(assets, None, print, overwrite=True)
    assert changed.read_text() == "one\n"


def test_other_files_are_never_deleted(assets, write):
    own = write("mine", "assets/downloads/bank/data/mine.mrg")
    with pytest.raises(InputError, match="move your own files"):
        fetch(assets, None, print)
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    "content, message", [(None, "--assets"), ("[", "damaged"), ('{"version": 2}', "upgrade")]
)
def test_bad_manifests(tmp_path, write, content, message):
    if content:
        write(content, "manifest.json")
    with pytest.raises(InputError, match=f"manifest.json: .*{message}"):
        read_manifest(tmp_path)


def test_the_masc_splits_share_out_the_listed_documents():
    dev, test = ((ASSETS / f"masc-{split}.txt").read_text().split() for split in ("dev", "test"))
    listed = [
        f"{group.folder}/{name}"
        for source in read_manifest(ASSETS)
        for group in source.groups
        for name in group.patterns
        if "oanc" in group.folder
    ]
    assert sorted(f"data/oanc/masc/{name}.gold_skel" for name in dev + test) == sorted(listed)


@pytest.fixture
def answers(tmp_path, assets, monkeypatch):
    """What a local server does with each request in turn."""
    archive, plan = (tmp_path / "bank.zip").read_bytes(), []

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(407)

        def do_GET(self):
            step = plan.pop(0)
            if isinstance(step, int):
                return self.send_error(step)
            self.send_response(200)
            if step == "cut chunks":
                self.send_header("Transfer-Encoding", "chunked")
            elif step != "cut without length":
                self.send_header("Content-Length", str(len(archive)))
            self.end_headers()
            prefix = b"%x\r\n" % len(archive) if step == "cut chunks" else b""
            self.wfile.write(archive if step == "whole" else prefix + archive[:100])

    monkeypatch.setattr(fetching, "RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        manifest = assets / "manifest.json"
        url = f"http://127.0.0.1:{server.server_port}/bank.zip"
        manifest.write_text(manifest.read_text().replace((tmp_path / "bank.zip").as_uri(), url))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield plan
        server.shutdown()


def test_a_download_is_tried_again(assets, answers):
    answers += [503, "cut", "whole"]
    fetch(assets, None, print)
    assert fetched(assets) == ["a.mrg", "b.mrg"]


@pytest.mark.parametrize("cut", ["cut", "cut chunks", "cut without length"])
def test_a_cut_transfer_is_named(assets, answers, cut):
    answers += [cut] * 3
    with pytest.raises(InputError, match="the transfer was cut off"):
        fetch(assets, None, print)
    assert not answers and not fetched(assets)


def test_a_missing_file_is_asked_for_once(assets, answers):
    answers += [404, "whole"]
    with pytest.raises(InputError, match="404"):
        fetch(assets, None, print)


@pytest.mark.parametrize(
    "proxy, cause", [("http://{}", "407"), ("http:/me:secret@{}", "malformed")]
)
def test_a_proxys_error_is_explained(assets, answers, monkeypatch, proxy, cause):
    manifest = assets / "manifest.json"
    manifest.write_text(manifest.read_text().replace("http://", "https://"))
    server = read_manifest(assets)[0].url.split("/")[2]
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("https_proxy", proxy.format(server))
    with pytest.raises(InputError, match=f"{cause}.*check your proxy") as caught:
        fetch(assets, None, print)
    assert "secret" not in str(caught.value)
