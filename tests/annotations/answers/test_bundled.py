"""Events from raw text, with the bundled weights. The cases are model-labelled."""

import json
from pathlib import Path

import pytest

import spacy_ssprpn
from spacy_ssprpn.annotations.readers.convert import read_any
from spacy_ssprpn.output.records import to_record

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def nlp():
    return spacy_ssprpn.load(device="cpu")


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda c: c["text"])
def test_cases(nlp, case):
    (event,) = (
        each for each in nlp(case["text"])._.events if each.predicate.text == case["predicate"]
    )
    found = event.to_dict() | {
        "predicate": event.predicate.text,
        "parent": event.parent and event.parent.predicate.text,
        "heads": {label: event[label].head.text for label in case.get("heads", ())},
        "content": {label: event[label].content.text for label in case.get("content", ())},
    }
    wanted = {name: value for name, value in case.items() if name not in ("kind", "text")}
    assert {name: found[name] for name in wanted} == wanted


def test_records_read_back_the_same_without_what_version_2_added(nlp, tmp_path):
    new = to_record(nlp("Dogs bark."))
    added = ("head", "name", "events")
    old = json.loads(json.dumps(new), object_hook=lambda o: {k: o[k] for k in o if k not in added})
    path = tmp_path / "records.jsonl"
    path.write_text(f"{json.dumps(new)}\n{json.dumps(old | {'version': 1})}\n")
    first, second = read_any(path)
    assert first == second and first.frames
