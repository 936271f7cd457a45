"""`annotate`'s tables and `search`, through the command line."""

import csv
import io
import json
import signal
from pathlib import Path

import pytest
import spacy
from openpyxl import load_workbook
from spacy.tokens import Doc
from typer.testing import CliRunner

from spacy_ssprpn.annotations.corpus import read_docs
from spacy_ssprpn.cli import build_app
from spacy_ssprpn.cli.runs import annotation
from spacy_ssprpn.errors import InputError, PatternError, SettingError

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


def test_rows_say_when_on_what_condition_and_by_whose_word():
    text = "Ann said that Acme bought the mill in May.\n\nIf it rains, Zeta sells the farm."
    events = table(run("annotate", "-f", "tsv", text=text).stdout, "lemma", "source", "condition")
    assert {("buy", "Ann", ""), ("sell", "", "If it rains")} < set(events)
    output = run("annotate", "-f", "triples", text=text).stdout
    assert ("the mill", "in May", "Ann") in table(output, "object", "time", "source")


def test_a_list_items_triple_shows_its_own_sentence():
    text = "The tenant shall:\n(a) pay the rent;\n(b) clean the yard."
    rows = table(run("annotate", "-f", "triples", text=text).stdout, "object", "sentence")
    assert len(rows) == 2 and all(thing in sentence for thing, sentence in rows)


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
        ("--lemma buy --entity ARG0=PERSON --entity arg0=ORG", ["Acme", "Zeta"]),
        ("--lemma tweet", []),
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


@pytest.mark.parametrize(
    ("options", "meant"),
    [
        ("--role ARGl=x", "ARG1"),
        ("--role ARGM-TPM=x", "ARGM-TMP"),
        ("--role buyr=x", "buyer"),
        ("--roleset buy.1", "buy.01"),
        ("--roleset bought.01", "buy.01"),
        ("--roleset buy-01", "buy.01"),
        ("--role A0=x", "ARG0"),
        ("--role TMP=x", "ARGM-TMP"),
        ("--verb-class gett-13.5.1", "get-13.5.1"),
        ("--lemma buy,sell", "buy"),
        ("--tree PP-TPM", "PP-TMP"),
        ("--lemma bought", "buy"),
        ("--lemma acquisitions", "acquisition"),
        ("--lemma give_up", "give"),
        ("--entity ARG0=ORGANIZATION", "ORG"),
        ("--tree NP-SUBJ", "NP-SBJ"),
        ("--tree VP<(np<DT)", "NP"),
    ],
)
def test_a_query_that_cannot_match_is_refused(saved, with_entities, tmp_path, options, meant):
    for source in ([], [saved], ["--model", with_entities])[: 3 if "entity" in options else 2]:
        with pytest.raises(SettingError, match=rf"did you mean {meant}\b"):
            run("search", *source, *options.split(), "-o", tmp_path / "found.csv")
    assert not list(tmp_path.iterdir())


def test_an_unlikely_name_gets_a_hint_and_a_word_in_capitals_none(saved):
    assert "did you mean acquire?" in run("search", saved, "--lemma", "acquier").stderr
    assert "did you mean VBD?" in run("search", saved, "--tree", "VBDD").stderr
    assert "did you mean VP?" in run("search", saved, "--tree", "S << vp").stderr
    assert "mean" not in run("search", "--tree", "NNP < UN", text="The UN met.").stderr


def test_a_name_with_a_final_slash_makes_no_file(tmp_path):
    result = run("annotate", "-o", f"{tmp_path}/new/")
    assert result.exit_code == 2 and not list(tmp_path.iterdir())


def test_search_writes_what_the_ending_says(saved, tmp_path):
    for ending in ("jsonl", "json", "xlsx", "html", "tsv"):
        run("search", saved, "--lemma", "sell", "-o", tmp_path / f"a.{ending}")
    row = json.loads((tmp_path / "a.jsonl").read_bytes())
    assert (row["file"], row["line"], row["ARG1"], row["negated"]) == (
        "<stdin>",
        5,
        "a café",
        False,
    )
    assert json.loads((tmp_path / "a.json").read_bytes()) == [row]
    assert dict(zip(*load_workbook(tmp_path / "a.xlsx").active.values, strict=True))["line"] == 5
    assert "<td>a café</td>" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert (tmp_path / "a.tsv").read_text(encoding="utf-8").startswith("\ufefffile\t")
    with pytest.raises(SettingError, match="cannot be a .spacy file"):
        run("search", saved, "--lemma", "sell", "-o", tmp_path / "a.spacy")


REVIEWS = """id,time,body
007,May 5,"  Acme bought

the mill. We left."
8,,<br>
9,=1+1,<p>Zeta <i>so</i>ld AT&amp;T.</p>
"""


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    (folder / "in.csv").write_text(REVIEWS)
    for ending in ("csv", "jsonl", "spacy", "conll"):
        run("annotate", folder / "in.csv", "-o", folder / f"out.{ending}")
    return folder


def test_other_columns_are_carried(reviews):
    expected = [("buy", "2", "007", "May 5"), ("leave", "2", "007", "May 5")]
    expected.append(("sell", "6", "9", "'=1+1"))
    text = (reviews / "out.csv").read_text(encoding="utf-8-sig")
    assert table(text, "lemma", "line", "id", "input_time", delimiter=",") == expected
    found = run("search", "--text-column", "body", "--lemma", "sell", text=REVIEWS).stdout
    assert table(found, "lemma", "line", "id", "input_time") == expected[2:]
    assert table(found, "predicate", "sentence") == [("sold", "Zeta sold AT&T.")]
    records = map(json.loads, (reviews / "out.jsonl").read_text().splitlines())
    assert [record["meta"]["id"] for record in records] == ["007", "8", "9"]


@pytest.mark.parametrize("start", ["jsonl", "spacy"])
@pytest.mark.parametrize("end", ["csv", "jsonl", "conll"])
def test_saved_analyses_export_whole_without_a_model(reviews, tmp_path, monkeypatch, start, end):
    monkeypatch.setattr(annotation, "load_pipeline", None)
    run("annotate", reviews / f"out.{start}", "-o", tmp_path / "between.spacy")
    run("annotate", tmp_path / "between.spacy", "-o", tmp_path / f"out.{end}")
    assert (tmp_path / f"out.{end}").read_bytes() == (reviews / f"out.{end}").read_bytes()


def test_corrections_are_kept_and_their_own_labels_can_be_searched(reviews):
    corrected = (reviews / "out.jsonl").read_text().replace("sell.01", "sell.77")
    assert "sell.77" in run("annotate", text=corrected).stdout
    assert table(run("search", "--roleset", "sell.77", text=corrected).stdout, "id") == [("9",)]
    assert "sell.01" in run("annotate", "--text-column", "text", text=corrected).stdout
    assert "sell.77" in run("annotate", "--text-column", "body", text=corrected).stdout


@pytest.mark.filterwarnings("error")
def test_a_saved_docs_origin_stays_out_of_its_excerpts(reviews):
    docs = list(read_docs(reviews / "out.spacy"))
    assert docs[0].spans["ssprpn_origin"].attrs["meta"] == {"id": "007", "time": "May 5"}
    for part in (docs[0][:3], docs[0][:]):
        stored = part.as_doc(copy_user_data=True).to_bytes()
        assert b"May 5" not in stored and b"in.csv" not in stored
    assert Doc.from_docs(docs).text.endswith(docs[-1].text)


def test_trees_are_read_back_as_trees(write):
    path = write("(S (NP (NN Mine)) (ODD (VBZ wins)))\n", "in.trees")
    assert table(run("search", path, "--tree", "ODD < VBZ").stdout, "match") == [("wins",)]
    with pytest.raises(InputError, match="in.trees:1: .*no frames.*--text-column text"):
        run("annotate", path, "-f", "csv")
    assert "win.01" in run("annotate", path, "-f", "csv", "--text-column", "text").stdout


def test_each_field_of_any_record_gets_a_column(write):
    records = '{"text": "Dogs bark."}\n{"text": "Cats purr.", "tags": ["a"]}\n'
    output = run("annotate", write(records), "-f", "tsv").stdout
    assert table(output, "tags") == [("",), ('["a"]',)]
    assert "'tags' gets no column" in run("annotate", "-f", "tsv", text=records).stderr
