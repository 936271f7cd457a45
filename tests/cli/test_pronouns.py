"""Referents and participants in `annotate` and `search`."""

import csv
import io
import json

import pytest
import spacy

from spacy_ssprpn.errors import InputError

NEWS = "Acme was founded in 1990. It bought a mill and a farm.\n"


def table(path, *columns):
    rows = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in rows]


@pytest.fixture(scope="module")
def saved(run, tmp_path_factory):
    """Returns the JSONL of `NEWS`, from a pipeline that knows Acme as a company."""
    folder, nlp = tmp_path_factory.mktemp("news"), spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Acme"}])
    nlp.to_disk(folder / "model")
    (folder / "news.txt").write_text(NEWS)
    run("annotate", folder / "news.txt", "--model", folder / "model", "-o", folder / "news.jsonl")
    return folder / "news.jsonl"


def test_participants(run, saved, tmp_path):
    run("annotate", saved, "--format", "participants", "-o", tmp_path / "p.csv")
    assert table(tmp_path / "p.csv", "name", "entity", "part", "verb", "text")[1:] == [
        ("Acme", "ORG", "agent", "buy", "It"),
        ("a mill", "", "patient", "buy", "a mill"),
        ("a farm", "", "patient", "buy", "a farm"),
    ]


def test_triples_have_both_subjects(run, saved, tmp_path):
    run("annotate", saved, "--format", "triples", "-o", tmp_path / "t.csv")
    assert table(tmp_path / "t.csv", "subject", "resolved_subject")[-1] == ("It", "Acme")


@pytest.mark.parametrize(
    "query", [("--role", "buyer=Acme"), ("--role", "agent=acme"), ("--entity", "buyer=ORG")]
)
def test_search_finds_a_pronoun_by_its_referent_and_shows_that(run, saved, tmp_path, query):
    run("search", saved, *query, "-o", tmp_path / "found.csv")
    assert table(tmp_path / "found.csv", "lemma", "ARG0", "ARG0_referent") == [
        ("buy", "It", "Acme")
    ]


def test_a_referent_that_fits_no_words_is_refused(run, saved, tmp_path):
    record = json.loads(saved.read_text(encoding="utf-8"))
    record["sentences"][1]["tokens"][0]["referent"]["end"] -= 1
    (tmp_path / "bad.jsonl").write_text(json.dumps(record))
    with pytest.raises(InputError, match='bad.jsonl.*1.*"referent"'):
        run("annotate", tmp_path / "bad.jsonl", "-o", tmp_path / "out.csv")
