"""`annotate`'s tables and `search`, through the command line."""

import csv
import io
import json
import signal
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_ssprpn.cli import build_app
from spacy_ssprpn.errors import InputError, PatternError, SettingError
from spacy_ssprpn.output.tables import write_table

NEWS = "Acme bought the mill.\n\nZeta failed to buy the farm.\n\nThe boss of Acme sold a café.\n"


def run(*arguments, text=NEWS):
    handler = signal.getsignal(signal.SIGTERM)
    try:
        return CliRunner().invoke(
            build_app(), list(map(str, arguments)), text, catch_exceptions=False
        )
    finally:
        signal.signal(signal.SIGTERM, handler)


def table(text, *columns, delimiter="\t"):
    rows = csv.DictReader(io.StringIO(text), delimiter=delimiter)
    return [tuple(row[column] for column in columns) for row in rows]


@pytest.fixture(scope="module")
def with_entities(tmp_path_factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "ORG", "pattern": name} for name in ("Acme", "Zeta")]
    )
    nlp.to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return folder


@pytest.fixture(scope="module")
def saved(tmp_path_factory, with_entities):
    path = tmp_path_factory.mktemp("docs") / "news.spacy"
    run("annotate", "--model", with_entities, "-o", path)
    return path


def test_a_csv_file_has_a_row_for_each_event(tmp_path):
    run("annotate", "-o", tmp_path / "events.CSV")
    text = (tmp_path / "events.CSV").read_text(encoding="utf-8")
    assert text.startswith("\ufefffile,")
    rows = table(text, "line", "lemma", "asserted", "parent", "ARG0", "ARG1", delimiter=",")
    assert ("1", "buy", "true", "", "Acme", "the mill") in rows
    assert ("3", "buy", "false", "failed", "Zeta", "the farm") in rows
    assert ("5", "sell", "true", "", "The boss of Acme", "a café") in rows


def test_triples_follow_the_file_s_ending(tmp_path):
    printed = table(run("annotate", "-f", "triples").stdout, "subject", "relation", "object")
    assert printed[:2] == [("Acme", "bought", "the mill"), ("Zeta", "failed to buy", "the farm")]
    run("annotate", "-f", "triples", "-o", tmp_path / "t.csv")
    text = (tmp_path / "t.csv").read_text(encoding="utf-8-sig")
    assert table(text, "subject", "relation", "object", delimiter=",") == printed


def test_cells_stay_text():
    risky = ["=1+1", " +x", "-x", "@x", "\t=x", "'x", "007", "3-4", "1e5"]
    lines = write_table(["a"], [[*risky, 'say "a,\nb"', "1990", 3]], ",")
    _, row = csv.reader(line.decode() for line in lines)
    assert row == [*(f"'{cell.strip()}" for cell in risky), 'say "a, b"', "1990", "3"]


def test_records_hold_events_names_heads_and_entities(with_entities):
    output = run("annotate", "-f", "jsonl", "--model", with_entities, text="Acme bought the mill.")
    record = json.loads(output.stdout)
    acme = {"label": "ORG", "text": "Acme", "start": 0, "end": 4}
    assert (record["version"], record["entities"]) == (2, [acme])
    (sentence,) = record["sentences"]
    thing = sentence["frames"][0]["arguments"][1]
    assert (thing["name"], thing["head"]["text"]) == ("thing bought", "mill")
    assert sentence["events"][0]["roles"][0]["entities"] == [acme]


def test_tree_styles():
    output = run("annotate", "-f", "brackets", "--root", "--binary", text="The old dog barked.")
    assert output.stdout.startswith("(ROOT (S (NP (DT The) (@NP (JJ old) (NN dog))) (@S ")
    with pytest.raises(SettingError, match="readable, brackets"):
        run("annotate", "-f", "conll", "--functions")


@pytest.mark.parametrize(
    ("options", "agents"),
    [
        ("--roleset buy.01", ["Acme", "Zeta"]),
        ("--lemma buy --lemma Sell --factual", ["Acme", "The boss of Acme"]),
        ("--verb-class get-13.5.1", ["Acme", "Zeta"]),
        ("--role ARG0=acme", ["Acme", "The boss of Acme"]),
        ("--role seller=acme", ["The boss of Acme"]),
        ("--role ARG0=acm", []),
        ("--lemma buy --lemma sell --entity ARG0=org --role ARG1=", ["Acme", "Zeta"]),
    ],
)
def test_events_are_found_in_saved_docs(saved, options, agents):
    result = run("search", saved, *options.split())
    assert table(result.stdout, "ARG0") == [(agent,) for agent in agents]
    assert result.stderr == f"matches: {len(agents)}; sentences searched: 3\n"


def test_text_and_saved_docs_give_the_same_counts(saved):
    counts = [run("search", *source, "--tree", "NP < NNP", "--count") for source in ([], [saved])]
    assert counts[0].stdout == counts[1].stdout == "count\tmatch\n2\tAcme\n1\tZeta\n"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ("", SettingError, "either"),
        ("--tree NP --lemma buy", SettingError, "either"),
        ("--tree NP<", PatternError, "character 4"),
        ("--roleset buy", SettingError, "buy.01"),
        ("--verb-class shopping", SettingError, "no class"),
        ("--role Acme", SettingError, "ARG0="),
        ("--entity ARG0=ORG", InputError, "no entities"),
        ("missing.spacy --tree NP", InputError, "missing.spacy"),
    ],
)
def test_bad_searches(options, error, message):
    with pytest.raises(error, match=message):
        run("search", *options.split())


def test_search_keeps_its_input(saved):
    before = Path(saved).read_bytes()
    with pytest.raises(SettingError):
        run("search", saved, "--tree", "NP", "-o", saved, "--overwrite")
    assert Path(saved).read_bytes() == before
