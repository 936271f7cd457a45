"""Brings the run folders and configs of earlier releases to today's form."""

from pathlib import Path

from ..sections import Block

FORMAT_VERSION = 3


def upgrade(record: Block | None) -> Block:
    """Return the content of `run.json` in today's format. A folder of format 1 has no such file.

    Nothing is known of such a folder's `source`, and format 2 had no `tokenizer` there.
    """
    record = {"config": "", "source": None, "overrides": {}} | (record or {})
    source = {"tokenizer": {}} | record["source"] if record["source"] else {}
    return record | {"raw_text_run": FORMAT_VERSION, "source": source}


def upgrade_config(values: Block) -> Block:
    """Move the pretrained student from `[report]`, where configs had it up to format 2."""
    report = dict(values.get("report") or {})
    if student := report.pop("pretrained", None):
        values = {"pretrained": {"student": student}} | values
    return values | {"report": report or None}


def upgrade_result(old: Path, new: Path, files: frozenset[Path]) -> None:
    """Rename a result of format 1, whose name left the user's `files` out, if none is newer."""
    written = [path.stat().st_mtime for path in old.glob("*")] if not new.exists() else []
    if written and all(path.stat().st_mtime <= min(written) for path in files):
        old.rename(new)
