import pytest

from scripts.corpora.frame_examples import cropped
from scripts.corpora.marked import read_marked
from scripts.corpora.reshaping.constructions import Reshaper
from scripts.corpora.reshaping.drafts import Draft
from scripts.corpora.reshaping.foreign import foreign_sentences
from scripts.corpora.reshaping.verbs import VerbStock
from scripts.corpora.treebanks import read_craft, read_masc_trees
from spacy_ssprpn.annotations.printing.brackets import bracket_string
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.lexicon.frame_files import Alias, Role, Roleset, VerbNetLink
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

PHRASES = [(0, 6, "S"), (0, 2, "NP"), (2, 5, "VP"), (3, 5, "NP")]
ROLES = (Argument(0, 2, "ARG0"), Argument(3, 5, "ARG1"))
GOLD = Sentence(
    ("The", "cook", "washed", "the", "pan", "."),
    Tree(("DT", "NN", "VBD", "DT", "NN", "."), tuple(map(Bracket._make, PHRASES))),
    (Frame(2, "wash.01", ROLES),),
)


@pytest.fixture
def reshaper():
    def roleset(lemma):
        links = {"ARG0": "agent", "ARG1": "theme"}
        roles = [Role(k, "", "", (VerbNetLink("3", "wipe", v),)) for k, v in links.items()]
        return Roleset(f"{lemma}.01", "", (Alias(lemma, "v"),), tuple(roles), ())

    lemmas = ["wash", "scrub", "dry-clean"]
    uses = [Sentence(GOLD.words, frames=(Frame(2, f"{lemma}.01", ROLES),)) for lemma in lemmas]
    return Reshaper([GOLD], VerbStock(list(map(roleset, lemmas)), uses, ["blork"]))


def made(construction):
    return [clause.finish() for _ in range(150) if (clause := construction())]


def roles(sentence, frame):
    return {a.label: " ".join(sentence.words[a.start : a.end]).lower() for a in frame.arguments}


def test_an_unedited_draft_is_the_sentence(toy_treebank):
    for sentence in (GOLD, *toy_treebank):
        draft = Draft.of(sentence)
        (draft.root,) = draft.root.children
        assert draft.finish() == sentence


def test_questions_keep_their_roles(reshaper):
    found = {bracket_string(s.words, s.tree): s for s in made(reshaper.question)}
    question = found[
        "(SBARQ (WHNP (WP What)) (SQ (VBD did) (NP (DT the) (NN cook)) (VP (VB wash))) (. ?))"
    ]
    assert [frame.roleset for frame in question.frames] == ["do.01", "wash.01"]
    assert roles(question, question.frames[1]) == {"ARG0": "the cook", "ARG1": "what"}


def test_each_listed_verb_has_the_subject_and_the_object(reshaper):
    sentences = made(reshaper.verb_list)
    assert max(len(sentence.frames) for sentence in sentences) == 10
    for sentence in sentences:
        assert len(sentence.frames) == sentence.tree.tags.count("VBD")
        for frame in sentence.frames:
            assert roles(sentence, frame) == {"ARG0": "the cook", "ARG1": "the pan"}


def test_headlines_commands_and_rare_verbs(reshaper):
    assert ("Cook", "Washes", "Pan") in {s.words for s in made(reshaper.headline)}
    assert ("scrub", "pan") in {s.words for s in made(reshaper.command)}
    verbs = {(s.words[2], s.frames[0].roleset) for s in made(reshaper.rare_verb)}
    assert {("scrubbed", "scrub.01"), ("blorked", ""), ("dry-cleaned", "dry-clean.01")} <= verbs


def test_the_last_verb_of_a_chain_has_the_right_subject(reshaper):
    chains = [s for s in made(reshaper.control_chain) if len(s.frames) == 2]
    subjects = {s.frames[0].roleset: s.frames[1].arguments[0].start for s in chains}
    assert (subjects["promise.01"], subjects["persuade.01"]) == (0, 3)


def test_every_sentence_is_well_formed(reshaper):
    sentences = list(reshaper.sentences(200))
    assert len(sentences) == 200
    for sentence in sentences:
        phrases = sentence.tree.chains()
        assert sentence.tree.parents().count(None) == 1
        for frame in sentence.frames:
            assert sentence.tree.tags[frame.predicate].startswith("VB")
            assert all(argument[:2] in phrases for argument in frame.arguments)


def test_foreign_sentences_are_flat_and_have_no_frames():
    for sentence in foreign_sentences(["De vergadering begint morgen om negen uur."], 6):
        assert sentence.tree.brackets == (Bracket(0, len(sentence), "X"),)
        assert sentence.frames == () and sentence.tree.tags[0] == "FW"


def test_an_example_is_cropped_to_its_arguments():
    words = ("As", "we", "all", "know", "by", "now", ",", *GOLD.words)
    example = Sentence(words, frames=(GOLD.frames[0].moved(lambda position: position + 7),))
    assert cropped(example) == Sentence(GOLD.words[:5], None, GOLD.frames, False)


def test_marked_frames(tmp_path):
    path = tmp_path / "marked.txt"
    path.write_text("# note\n[ARG0 The cook] [wash.01 washed] [ARG1 the pan] .\n[ARG0 Ann] slept")
    with pytest.raises(InputError, match="marked.txt:3"):
        list(read_marked(path))
    path.write_text(path.read_text().rpartition("\n")[0])
    assert list(read_marked(path)) == [Sentence(GOLD.words, None, GOLD.frames, False)]


def test_masc_and_craft_take_on_ewts_conventions(tmp_path):
    masc = tmp_path / "masc-ptb/masc/annotations/Penn_Treebank/MASC2and3"
    masc.mkdir(parents=True)
    (masc / "a.mrg").write_text(
        '( (CODE <begin>))\n( (S (" ") (NP-SBJ-1 (PRP It))\n  (VP (VBZ RSQUOs)) (" ")))\n'
        "( (NP (CODE -LRB-) (NN aside) (CODE -RRB-)))\n( (NP (NN unbalanced)\n"
    )
    ((sentence,),) = read_masc_trees(tmp_path, "train")
    assert sentence.words == ('"', "It", "'s", '"')
    assert sentence.tree.tags == ("``", "PRP", "VBZ", "''")
    assert sentence.tree.functions == ((), ("SBJ",), ())

    for name, text in {
        "articles/ids/craft-ids-dev.txt": "1\n2\n",
        "structural-annotation/treebank/penn/1.tree": "( (HEADING (NP (NN Abstract))) )",
    }.items():
        (tmp_path / "craft" / name).parent.mkdir(parents=True)
        (tmp_path / "craft" / name).write_text(text)
    ((heading,),) = read_craft(tmp_path, "dev")
    assert heading.tree.brackets == (Bracket(0, 1, "NP"),)
