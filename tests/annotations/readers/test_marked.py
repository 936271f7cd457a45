import textwrap
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ssprpn.annotations.readers.marked import HEADER, marked_text, numbered_marked
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

TEXT = """\
words: They gave it up .
tree:  (S (NP-SBJ (PRP They)) (VP (VBD gave) (NP (PRP it)) (PRT (RP up))) (. .))
frame: [ARG0 They] [give_up.07 gave] [ARG1 it] [C-V up] .
names: [ARG0 quitter, loser]
"""


def read(path):
    return [sentence for _, sentence in numbered_marked(path)]


def test_what_the_lines_mean(write):
    (sentence,) = read(write(TEXT))
    arguments = (Argument(0, 1, "ARG0"), Argument(2, 3, "ARG1"))
    names = (("ARG0", "quitter, loser"),)
    assert sentence.frames == (Frame(1, "give_up.07", arguments, (3,), names=names),)
    assert sentence.tree.brackets == (
        (0, 5, "S"),
        (0, 1, "NP"),
        (1, 4, "VP"),
        (2, 3, "NP"),
        (3, 4, "PRT"),
    )
    assert sentence.tree.functions[1] == ("SBJ",)
    assert marked_text(sentence) == TEXT


TRICKY = ["-LRB-", "words:", "#", "\\u0020", "a b", "none", "``", "[", ")", "\\", "x.01", "\ufeff"]
texts = st.sampled_from(TRICKY) | st.text("a.-\\[]()u0 \n\x00\u2028é", min_size=1).filter(str.strip)


@st.composite
def sentences(draw):
    words = tuple(draw(st.lists(texts, min_size=1, max_size=12)))

    def runs(start, end):
        cuts = sorted({start, end, *draw(st.lists(st.integers(start, end), max_size=4))})
        return [run for run in zip(cuts, cuts[1:], strict=False) if draw(st.booleans())]

    def phrases(start, end, depth):
        for run in runs(start, end) if depth else ():
            yield Bracket(*run, draw(texts))
            yield from phrases(*run, depth - 1)

    def frame(at):
        spans = runs(0, at) + runs(at + 1, len(words))
        particles = [start for start, end in spans if end == start + 1 and draw(st.booleans())]
        roles = [Argument(*span, draw(texts)) for span in spans if span[0] not in particles]
        return Frame(at, draw(texts | st.just("")), tuple(roles), tuple(particles))

    tree = frames = None
    if draw(st.booleans()):
        brackets = tuple(phrases(0, len(words), 3))
        tags = st.lists(st.sampled_from(["SBJ", "A-B", "("]), max_size=2).map(tuple)
        functions = tuple(draw(tags) for _ in brackets) if draw(st.booleans()) else None
        tree = Tree(tuple(draw(texts) for _ in words), brackets, functions)
    if draw(st.booleans()):
        frames = tuple(frame(start) for start, _ in runs(0, len(words)))
    return Sentence(words, tree, frames, frames is None or draw(st.booleans()))


@given(st.lists(sentences(), min_size=1, max_size=2))
def test_any_sentences_come_back_whole(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "any.marked"
    path.write_text(HEADER + "".join(map(marked_text, written)), encoding="utf-8")
    assert read(path) == written


def test_a_deep_tree_comes_back_whole(write):
    size = 3000
    tree = Tree(("NN",) * size, tuple(Bracket(k, size, "NP") for k in range(size)))
    sentence = Sentence(("a",) * size, tree)
    assert read(write(marked_text(sentence))) == [sentence]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", " \r\n"),
        lambda text: text.replace("\n", "\n\n").replace(" ", "\t"),
        lambda text: "Title: my corrections\nMarch\n\n" + text,
        lambda text: text.replace("words:", "  Words :").replace("frame", "FRAME"),
        lambda text: text.replace("] [", "][").replace("[ARG1", "[ ARG1").replace(" ", "\u00a0"),
        lambda text: "\n".join(textwrap.fill(line, 20) for line in text.splitlines()),
        lambda text: text.replace("(S ", "(ROOT (S ").replace("(. .)", "(. .))"),
        lambda text: text.replace("NP-SBJ", "NP-SBJ-1"),
    ],
)
def test_the_way_of_saving_changes_nothing(write, save):
    assert read(write(save(TEXT) + "\n" + HEADER + TEXT)) == read(write(TEXT)) * 2


def test_deleted_lines_count_as_not_annotated(write):
    words, tree, frame, names = TEXT.splitlines(keepends=True)
    (whole,) = read(write(TEXT))
    assert read(write(words + tree + words + frame + names + words + "predicates: none")) == [
        replace(whole, frames=None),
        replace(whole, tree=None),
        replace(whole, tree=None, frames=()),
    ]


@pytest.mark.parametrize(
    "old, new, error",
    [
        ("frame:", "frmae:", "3: 'frmae' is not a key; did you mean frame?"),
        ("words:", "word:", "1: .*did you mean words?"),
        ("words:", "#", "2: a sentence has to start"),
        ("words: They", "words: [ARG0 They]", "1: mark roles on"),
        ("[ARG1 it]", "[ARG1 it", r"3: \[ARG1 lacks its \]"),
        ("[ARG1 it]", "[it]", "3: a . has to close"),
        ("[ARG1 it]", "[ARG1 that]", "3: this has 'that' where .* has 'it'"),
        ("up] .", "up]", "3: this has nothing where"),
        ("give_up.07", "V", "3: mark the predicate"),
        ("[ARG1 it]", "[it.01 it]", "3: .*two predicates"),
        ("gave] [ARG1 it]", "gave it]", "3: a predicate is one word"),
        ("names: [ARG0 quitter, loser]", "frame: They [give.01 gave] it up .", "4: .*already"),
        ("[ARG0 quitter, loser]", "ARG0 quitter", "4: put each name"),
        ("(PRP it)", "(PRP it) it", "2: write a word as"),
        ("(PRP it)", "\n(PRP that)", "3: this has 'that'"),
        ("(. .))", "(. .)", "2: the tree lacks 1"),
        ("(. .))", "(. .)))", r"2: a \) closes no"),
        (" (. .))", ")", "2: this has nothing where"),
        ("names: [ARG0 quitter, loser]", "tree: (X a)", "4: .*already has a tree"),
        ("words:", "version: 1\n", "2: a sentence has to start"),
        ("words:", "version: 2\nwords:", "1: .*upgrade"),
    ],
)
def test_a_fault_is_named_with_its_line(write, old, new, error):
    with pytest.raises(InputError, match=f"corpus:{error}"):
        read(write(TEXT.replace(old, new)))
