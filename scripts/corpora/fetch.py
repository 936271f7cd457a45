"""This module gets the public corpora, from their URLs or from a local mirror."""

import os
import shutil
import time
import zlib
from collections.abc import Callable
from http.client import HTTPException, IncompleteRead, InvalidURL
from pathlib import Path
from ssl import SSLError
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import build_opener, getproxies
from zipfile import BadZipFile, ZipFile, is_zipfile

from tqdm import tqdm

from spacy_ssprpn.errors import InputError

from .manifest import Source, digest, find_fault, read_manifest

MAX_EXTRACTED_BYTES = 200_000_000
TIMEOUT_SECONDS = 60
RETRY_SECONDS = (1, 4, 15)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def fetch(
    assets: Path,
    mirror: Path | None,
    report: Callable[[str], None],
    collection: str = "core",
    overwrite: bool = False,
) -> None:
    """Fill `assets/downloads`. Files get there only after their whole source has been verified."""
    for source in read_manifest(assets, collection):
        target = assets / "downloads" / source.name
        if find_fault(source, target):
            _install(source, mirror, target, overwrite)
        report(f"{target}: verified")


def _install(source: Source, mirror: Path | None, target: Path, overwrite: bool) -> None:
    origin = mirror / source.mirror if mirror else source.url
    remedy = (
        f"put an unchanged copy of {source.url} there"
        if mirror
        else "try again, or download it yourself and use --mirror"
    )
    if not mirror and getproxies().keys() & {"http", "https"}:
        remedy = f"check your proxy (HTTPS_PROXY) and {remedy}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".part-") as scratch:
            staged = Path(scratch, "files")
            if isinstance(origin, str):
                _extract(source, _download(origin, Path(scratch, "archive.zip")), staged)
            elif origin.is_dir():
                _transfer(source, origin, staged, shutil.copyfile)
            else:
                _extract(source, origin, staged)
            fault = find_fault(source, staged)
            if not fault:
                if not overwrite:
                    _keep_edits(source, staged, target)
                _transfer(source, staged, target, os.replace)
    except (OSError, HTTPException, BadZipFile, zlib.error) as error:
        raise InputError(f"{origin}: {error}; {remedy}") from error
    if fault:
        raise InputError(f"{origin}: {fault}; {remedy}")
    if fault := find_fault(source, target):
        raise InputError(f"{target.parent}: {fault}; move your own files out of that folder")


def _keep_edits(source: Source, staged: Path, target: Path) -> None:
    for group in source.groups:
        for new in group.paths(staged):
            old = target / group.folder / new.name
            if old.is_file() and digest([old]) != digest([new]):
                raise InputError(
                    f"{old}: this differs from the published file. Move it away if the change is "
                    "yours, or pass --overwrite"
                )


def _download(url: str, path: Path) -> Path:
    for pause in RETRY_SECONDS:
        try:
            return _download_once(url, path)
        except (URLError, ConnectionError, TimeoutError, HTTPException) as error:
            if not _may_pass(error):
                raise
            time.sleep(pause)
    return _download_once(url, path)


def _may_pass(error: Exception) -> bool:
    if isinstance(error, HTTPError):
        return error.code in _PASSING_STATUSES
    return not isinstance(getattr(error, "reason", None), FileNotFoundError)


def _open(url: str) -> Any:
    try:
        return build_opener().open(url, timeout=TIMEOUT_SECONDS)
    except (ValueError, InvalidURL):
        # These errors quote the proxy's address, which may hold a password.
        raise OSError("the address of the file or of the proxy is malformed") from None


def _download_once(url: str, path: Path) -> Path:
    with (
        _open(url) as response,
        open(path, "wb") as file,
        tqdm.wrapattr(file, "write", desc=url, leave=False, disable=None) as counted,
    ):
        try:
            shutil.copyfileobj(response, counted)
            is_cut = file.tell() < int(response.headers.get("Content-Length", 0))
        except (IncompleteRead, ConnectionError, TimeoutError, SSLError):
            is_cut = True
    with open(path, "rb") as received:
        # Without a stated length, only the lack of the zip's index shows it.
        is_cut = is_cut or (received.read(2) == b"PK" and not is_zipfile(path))
    if is_cut:
        raise ConnectionError(f"the transfer was cut off after {path.stat().st_size:,} bytes")
    return path


def _extract(source: Source, archive_path: Path, root: Path) -> None:
    """Unpack the listed files. Their folders come from the manifest, so none can escape `root`."""
    size = 0
    with ZipFile(archive_path) as archive:
        for member in archive.infolist():
            folder, _, name = member.filename.partition("/")[2].rpartition("/")
            listed = any(group.folder == folder and group.selects(name) for group in source.groups)
            if listed and name and Path(name).name == name:
                size += member.file_size
                if size > MAX_EXTRACTED_BYTES:
                    raise BadZipFile(f"it unpacks to over {MAX_EXTRACTED_BYTES:,} bytes")
                (root / folder).mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, open(root / folder / name, "wb") as file:
                    shutil.copyfileobj(packed, file)


def _transfer(
    source: Source, origin: Path, root: Path, transfer: Callable[[Path, Path], object]
) -> None:
    for group in source.groups:
        (root / group.folder).mkdir(parents=True, exist_ok=True)
        for path in group.paths(origin):
            transfer(path, root / group.folder / path.name)
