"""Other languages get the multilingual weights, here a tiny stand-in, and nothing English."""

import csv
import json
import sys
import warnings

import pytest
import spacy
import torch
from huggingface_hub import try_to_load_from_cache
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

import spacy_ssprpn
from spacy_ssprpn import AnnotationError, ModelError, SettingError
from spacy_ssprpn.cli import build_app
from spacy_ssprpn.pipeline.encoders.pieces import PieceSplitter
from spacy_ssprpn.pipeline.encoders.pretrained import PINNED
from spacy_ssprpn.pipeline.encoders.recurrent import LstmEncoder
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.models import bundled
from spacy_ssprpn.pipeline.models.storage import Folder, write_folder
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.training.loop import Schedule
from spacy_ssprpn.training.sources import cycled
from spacy_ssprpn.training.supervised import train_models

# "sang" is an English verb too, so an English lexicon would have a say on it.
TEXT = "Anna sang das Lied nicht ."
FRAME = "sang(ARG0='Anna', ARG1='das Lied', ARGM-NEG='nicht')"


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    tags = ("NNP", "VBD", "DT", "NN", "RB", ".")
    brackets = [(0, 6, "S"), (0, 1, "NP"), (1, 5, "VP"), (2, 4, "NP")]
    roles = [(0, 1, "ARG0"), (2, 4, "ARG1"), (4, 5, "ARGM-NEG")]
    sentence = spacy_ssprpn.Sentence(
        tuple(TEXT.split()),
        spacy_ssprpn.Tree(tags, tuple(spacy_ssprpn.Bracket(*each) for each in brackets)),
        (spacy_ssprpn.Frame(1, "", tuple(spacy_ssprpn.Argument(*each) for each in roles)),),
    )
    torch.manual_seed(0)
    encoder = LstmEncoder(TEXT.lower().split(), embedding_width=16, width=32)
    models = [kind.create(encoder, [sentence], width=32) for kind in (Parser, Labeller)]
    train_models(models, [cycled([sentence], 8)], Schedule(60, rate=0.01, bfloat16=False))
    folder = tmp_path_factory.mktemp("bundled")
    files = models[0].to_files() | models[1].to_files() | {bundled.META: b'{"lang": "xx"}'}
    write_folder(folder / "multilingual", files)
    return folder


@pytest.fixture
def multilingual(stand_in, monkeypatch):
    monkeypatch.setattr(bundled, "BUNDLED", stand_in)


@pytest.fixture
def run(multilingual, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "de.txt").write_text(TEXT)
    return lambda *args: CliRunner().invoke(build_app(), args, catch_exceptions=False)


def german(*factories):
    nlp = spacy.blank("de")
    for factory in factories:
        nlp.add_pipe(factory)
    return nlp


@pytest.mark.parametrize(
    "make",
    [
        lambda: spacy_ssprpn.load(lang="de"),
        lambda: spacy_ssprpn.load(lang="DE-at"),
        lambda: spacy_ssprpn.load(lang="xx"),
        lambda: spacy_ssprpn.load("multilingual"),
        lambda: spacy_ssprpn.load("multilingual", lang="en"),
        lambda: german("ss_prpn_parser", "adut_srl"),
        lambda: german("ss_prpn_parser", "role_labeller"),
    ],
)
def test_there_are_trees_and_roles_but_no_english_answers(multilingual, make):
    doc = make()(TEXT)
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    for each in doc, *DocBin().from_bytes(saved).get_docs(Vocab()):
        (frame,) = each._.frames
        assert (str(frame), frame.roleset) == (FRAME, "")
        assert [argument.name for argument in frame.arguments] == [None, None, "negation"]
        assert [match.text for match in each._.search("NP > VP")] == ["das Lied"]
        for name in "events", "triples", "clauses":
            with pytest.raises(AnnotationError, match="need English"):
                getattr(each._, name)
    assert '<div class="roleset">sang</div>' in spacy_ssprpn.render(doc).page


@pytest.mark.parametrize("config", [{}, {"weights": "multilingual"}])
def test_roles_need_no_parser(multilingual, config):
    nlp = spacy.blank("de")
    nlp.add_pipe("adut_srl", config=config)
    assert list(map(str, nlp(TEXT)._.frames)) == [FRAME]


def test_a_saved_pipeline_never_loads_the_bundled_weights(multilingual, tmp_path, monkeypatch):
    german("ss_prpn_parser", "adut_srl").to_disk(tmp_path / "own")
    read, from_files = [], Parser.from_files
    monkeypatch.setattr(Parser, "from_files", lambda f, **kw: read.append(f) or from_files(f, **kw))
    nlp = spacy_ssprpn.load(tmp_path / "own", lang="de")
    assert list(map(str, nlp(TEXT)._.frames)) == [FRAME]
    assert [files.path.parent.name for files in read] == ["own"]
    with pytest.raises(SettingError, match="is for 'de', not 'fr'"):
        spacy_ssprpn.load(tmp_path / "own", lang="fr")


def test_what_cannot_work_says_why(multilingual, monkeypatch):
    with pytest.raises(ModelError, match="'large' is English"):
        spacy_ssprpn.load("large", lang="de")
    with pytest.raises(SettingError, match='no language "klingon"'):
        spacy_ssprpn.load(lang="klingon")
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(SettingError, match="pip +install jieba"):
        spacy_ssprpn.load(lang="zh")


def test_korean_is_read_by_words_without_a_further_package(multilingual):
    assert [token.text for token in spacy_ssprpn.load(lang="ko").make_doc("책을 읽는다.")] == [
        *("책을", "읽는다", ".")
    ]


@pytest.mark.parametrize(
    ("options", "path"), [(["-o", "x.csv"], "x.csv"), (["-f", "csv", "--output-dir", "o"], "o")]
)
def test_a_table_lists_frames(run, tmp_path, options, path):
    run("annotate", "de.txt", "--lang", "de", *options)
    (file,) = (tmp_path / path).glob("*.csv") if path == "o" else [tmp_path / path]
    (row,) = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    assert (row["predicate"], row["ARG1"], row["other"]) == ("sang", "das Lied", "ARGM-NEG: nicht")
    assert "factual" not in row


@pytest.mark.parametrize("ending", ["jsonl", "spacy", "conll", "marked"])
def test_saved_analyses_stay_foreign(run, ending):
    run("annotate", "de.txt", "--lang", "de", "-o", f"saved.{ending}")
    (sentence,) = json.loads(run("annotate", f"saved.{ending}", "-f", "jsonl").stdout)["sentences"]
    assert sentence["frames"][0]["roleset"] == "" and "events" not in sentence
    assert "das Lied" in run("annotate", f"saved.{ending}", "-f", "frames").stdout
    with pytest.raises(spacy_ssprpn.InputError, match="--format frames"):
        run("annotate", f"saved.{ending}", "-f", "csv")


def test_search_takes_trees_and_refuses_events(run):
    assert "das Lied" in run("search", "de.txt", "--lang", "de", "--tree", "NP > VP").stdout
    with pytest.raises(SettingError, match="English only"):
        run("search", "de.txt", "--lang", "de", "--factual")


@pytest.mark.parametrize(
    "text", ["Der Hund hat die Katze nicht gesehen.", "猫が魚を食べました。", "Кошка съела рыбу."]
)
@pytest.mark.parametrize("without", [[], ["ss_prpn_parser"]])
def test_the_english_model_says_once_that_text_is_foreign(text, without):
    nlp = spacy_ssprpn.load()
    with warnings.catch_warnings(record=True) as caught, nlp.select_pipes(disable=without):
        warnings.simplefilter("always")
        nlp("Kudos.")
        nlp('The sign on the door of the old inn said "Bitte nicht stören", so we all went home.')
        assert not caught
        nlp(text), nlp(text)
    assert ["--lang" in str(each.message) for each in caught] == [True]


def test_unspaced_scripts_get_no_space_piece():
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    pieces = ["<unk>", "<s>", "</s>", "<mask>", "▁", "猫", "▁cat"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 1))
    for unspaced, ids in (False, [4, 5]), (True, [5]):
        assert PieceSplitter(tokenizer.to_str(), 9, unspaced).split(["猫", "cat"]) == [ids, [6]]


@pytest.mark.parametrize(
    ("lang", "text", "wanted"),
    [
        ("de", "Anna hat das Buch gelesen.", "gelesen(ARG0='Anna', ARG1='das Buch')"),
        ("ko", "철수는 책을 읽었다.", "읽었다(ARG0='철수는', ARG1='책을')"),
    ],
)
def test_the_bundled_weights_find_roles_if_their_encoder_is_here(lang, text, wanted):
    name = "FacebookAI/xlm-roberta-base"
    if not isinstance(
        try_to_load_from_cache(name, "model.safetensors", revision=PINNED[name]), str
    ):
        pytest.skip("XLM-R has not been downloaded")
    assert wanted in map(str, spacy_ssprpn.load(lang=lang)(text)._.frames)


@pytest.mark.parametrize("factory", ["role_labeller", "adut_srl"])
@pytest.mark.parametrize(("bar", "wanted"), [(None, ["ARG0"]), (0.4, ["ARG1"])])
def test_a_stored_bar_decides_between_weak_roles(
    stand_in, tmp_path, monkeypatch, factory, bar, wanted
):
    old = Labeller.from_files(Folder(stand_in / "multilingual"))
    files = Labeller(old.encoder, **old.settings | {"bar": bar}).to_files()
    write_folder(tmp_path, dict(Folder(stand_in / "multilingual")) | files)
    spans = {(0, 1): {"ARG0": 0.38, "ARG2": 0.35}, (2, 4): {"ARG1": 0.45}}
    frame = spacy_ssprpn.ScoredFrame(1, "", spans)
    monkeypatch.setattr(Labeller, "label", lambda self, queries: [[frame] for _ in queries])
    nlp = spacy.blank("de")
    nlp.add_pipe(factory, config={"weights": str(tmp_path)})
    assert [each.label for each in nlp(TEXT)._.frames[0].arguments] == wanted


def test_a_bar_of_a_half_or_more_is_refused():
    with pytest.raises(SettingError, match="between 0 and 0.5"):
        Labeller(LstmEncoder([]), ["ARG0"], {}, bar=0.5)
