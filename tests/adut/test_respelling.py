import pickle
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_ssprpn
from scripts.adut.noise import spoilt
from scripts.adut.spelling import count_spelling
from spacy_ssprpn.adut.bases import BioLabeller
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.fitting.samples import Sample
from spacy_ssprpn.adut.profile import bundled_profile
from spacy_ssprpn.adut.respelling.speller import Speller
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.scoring.brackets import evalb
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import score_roles
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon, empty_lexicon
from spacy_ssprpn.structures.sentences import Sentence

SAMPLE = list(spacy_ssprpn.read_corpus(Path(__file__).parents[1] / "accuracy" / "sample.spacy"))


def pipeline(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("ss_prpn_parser")
    nlp.add_pipe("adut_srl", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@pytest.fixture(scope="module")
def plain():
    return pipeline(transformations=[])


@pytest.fixture(scope="module")
def respell(nlp):
    return lambda text: " ".join(nlp.get_pipe("adut_srl").engine.speller(tuple(text.split())).words)


def roles(doc):
    return list(map(str, doc._.frames))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Teh board aproved the pllan .", "The board approved the plan ."),
        ("They did nto sign the contrsct .", "They did not sign the contract ."),
        ("She dosen't want it .", "She does n't want it ."),
        ("We got a lettter form the bank .", "We got a letter from the bank ."),
        ("THE BOARD APROVED THE PLAN .", "THE BOARD APPROVED THE PLAN ."),
        ("The cornpany wi1l fend tbe goods .", "The company will send the goods ."),
        ("He Ieft the houſe before the ﬁre .", "He left the house before the fire ."),
        ("They haue giuen vs euerie thinge .", "They have given us every thing ."),
        ("He wentto the gov ernment .", "He went to the government ."),
        ("It was a remark- able re - ception .", "It was a remarkable reception ."),
    ],
)
def test_each_kind_of_error_is_mended(respell, written, meant):
    assert respell(written) == meant


def test_the_neighbours_choose(respell):
    assert respell("I want to reaf the book .") == "I want to read the book ."
    assert respell("It is a reaf problem .") == "It is a real problem ."


@pytest.mark.parametrize(
    "text",
    [
        "Smyth met Jonn Hardie at Lyft and Flickr .",
        "Run kubectl to restart nginx , then import numpy and call getUser .",
        "Set ` recieve ` to true in tmp_dir or on www.exmaple.com .",
        "Het weer is vandaag niet zo mooi als gisteren .",
        "Nous avons visite le chateau avec nos amis .",
        "She has a certain je ne sais quoi .",
        "The kinesin dephosphorylates p53 and ubiquitinates mTOR in spermatogonia .",
        "The lessee shall subrogate the bailor 's claims .",
        "They analysed the colour of the travelling programme .",
    ],
)
def test_names_code_foreign_words_and_terms_stay(respell, text):
    assert respell(text) == text


@pytest.mark.parametrize("code", ["`recieve teh`", "<code>recieve teh</code>"])
def test_words_that_are_marked_as_code_stay(nlp, code):
    (sentence,) = marked_sentences(nlp(f"Type {code} into the *windwo* now.")[:])
    assert sentence.intended == ("Type", "recieve", "teh", "into", "the", "window", "now", ".")


def test_a_word_that_the_base_knows_stays(nlp):
    tables, words = nlp.get_pipe("adut_srl").engine.speller.tables, ("We", "approove", "it")
    assert Speller(tables, empty_lexicon(), lambda word: False)(words).words[1] == "approve"
    assert Speller(tables, empty_lexicon(), "approove".__eq__)(words).words == words


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from("teh gov ernment - ofthe wentto a . The İ ﬁ x1 re n't".split())))
def test_any_words_come_back_with_a_tree_and_frames_that_fit(nlp, words):
    for sentence in read_sentences(nlp(make_doc(nlp.vocab, [Sentence(tuple(words))]))):
        assert list(sentence.words) == words and sentence.tree.brackets[0][:2] == (0, len(words))
        for frame in sentence.frames:
            covered = [k for each in frame.arguments for k in range(each.start, each.end)]
            assert len({frame.predicate, *covered}) == 1 + len(covered) <= len(words)


def test_the_doc_keeps_its_text_and_gets_the_intended_analysis(nlp, plain):
    text = "The gov ernment did nto aprove thecontract."
    doc = nlp(text)
    assert doc.text == text and doc._.trees[0].leaves() == [token.text for token in plain(text)]
    assert "approve.01(ARG0='The gov ernment', ARGM-NEG='nto', ARG1='thecontract')" in roles(doc)
    (event,) = doc._.events
    assert (event.lemma, event.negated, event.factual) == ("approve", True, False)
    assert not any("approve.01" in frame for frame in roles(plain(text)))
    assert not any(event.lemma == "approve" for event in plain(doc)._.events)


def test_a_misspelt_sentence_is_encoded_once():
    nlp, batches = pipeline(), []
    encoder = nlp.get_pipe("ss_prpn_parser").network.encoder
    encoder.register_forward_pre_hook(lambda _, inputs: batches.append(list(inputs[0])))
    nlp("He wentto teh shop.")
    assert batches == [[("He", "went", "to", "the", "shop", ".")]]


@pytest.mark.parametrize("names", [["respell"], ["respell", "phrases", "clause"]])
def test_the_explanation_shows_the_rewrite(names):
    nlp = pipeline(transformations=names, min_doubt=0.0)
    frame = nlp("Yesterday the gov ernment rejeced teh offer.")._.frames[0]
    explanation = nlp.get_pipe("adut_srl").explain(frame)
    assert "respell (weight 1.00): Yesterday the government rejected the offer ." in str(
        explanation
    )
    assert (explanation.after.predicate, explanation.after.roleset) == (4, "reject.01")
    assert explanation.before.roleset != "reject.01"
    found = [argument[:3] for argument in explanation.after.arguments]
    assert found == [(a.span.start, a.span.end, a.label) for a in frame.arguments]


@pytest.mark.parametrize("index", [0, 2, 3, 5])
def test_a_given_predicate_keeps_its_frame(nlp, index):
    doc = nlp.get_pipe("adut_srl").frames_for(nlp("Wewant to app roved the plann"), [index])
    assert [frame.predicate.i for frame in doc._.frames] == [index]


def test_a_black_box_is_asked_about_the_intended_words():
    def tagger(words):
        return [["B-ARG0", "B-V", "B-ARG1", "I-ARG1"]] if "rejected" in words else []

    spacy.registry.misc.register("tests.fussy", func=lambda: BioLabeller(tagger))
    doc = pipeline(base={"@misc": "tests.fussy"})("They rejeced theoffer")
    assert roles(doc) == ["reject.XX(ARG0='They', ARG1='theoffer')"]


def test_a_copy_of_the_pipeline_respells_too(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    text = "They rejeced teh offer."
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert (roles(copy(text)), copy(text)._.trees) == (roles(nlp(text)), nlp(text)._.trees)


def test_only_english_is_respelt():
    assert "reject" not in str(roles(pipeline("xx")("They rejeced teh offer.")))
    config = {"base": {"@misc": "tests.silent"}, "transformations": ["respell"]}
    spacy.registry.misc.register("tests.silent", func=lambda: BioLabeller(lambda words: []))
    with pytest.raises(SettingError, match="only English"):
        spacy.blank("de").add_pipe("adut_srl", config=config)


@pytest.mark.parametrize(("noise", "floor"), [("clean", -0.3), ("typing", 3), ("scanning", 4.5)])
def test_the_gain_on_real_text(nlp, plain, noise, floor):
    gold = spoilt(SAMPLE, noise)
    bare = [Sentence(sentence.words) for sentence in gold]
    old, new = (read_sentences(each(make_doc(each.vocab, bare))) for each in (plain, nlp))
    assert 100 * (score_roles(gold, new, True).f1 - score_roles(gold, old, True).f1) > floor
    assert 100 * (evalb(gold, new).f1 - evalb(gold, old).f1) > min(floor, 1.5)


def test_the_gain_on_real_text_for_a_tagger_that_ends_long_arguments_early(nlp):
    sample = Sample.of("sample", SAMPLE[::3], nlp.get_pipe("ss_prpn_parser").network.parse)
    known = {query.words: frames for query, frames in zip(sample.queries, sample.gold, strict=True)}

    def tagger(words):
        for frame in known.get(tuple(words), ()):
            tags = ["B-V" if at == frame.predicate else "O" for at in range(len(words))]
            for start, end, label, _ in frame.arguments:
                end -= end - start > 3
                tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
            yield tags

    def f1(names):
        adut = Adut(BioLabeller(tagger), bundled_lexicon(), bundled_profile(False), names)
        scores = sample.scores(adut.label(sample.queries, sample.analyse))
        return 100 * sum((counts for _, _, counts in scores), Counts()).f1

    assert f1(None) > f1([]) + 12


def test_tables_from_another_text_choose_by_its_pairs():
    text = [line.split() for line in ("we feed the cat", "we fed a dog", "Ann met Bob")] * 50
    speller = Speller(count_spelling(text), empty_lexicon(), lambda word: False)
    assert speller(("we", "fedd", "the", "cat")).words[1] == "feed"
    assert speller(("we", "fedd", "a", "dog")).words[1] == "fed"
