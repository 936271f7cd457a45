import pytest

from scripts.corpora.frame_examples import example_sentences
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.lexicon.frame_files import (
    Example,
    ExampleArgument,
    Roleset,
    read_rolesets,
)
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.distillation.overlap import HeldOut

FRAME_FILE = """<frameset><predicate lemma="check">
<roleset id="check_in.03" name="register">
  <aliases><alias pos="v">check_in</alias></aliases>
  <roles>
    <role n="0" f="pag" descr="guest"><rolelinks>
      <rolelink resource="VerbNet" version="verbnet3.4" class="appear-48">Theme</rolelink>
      <rolelink resource="FrameNet" version="1.7" class="Arriving">theme</rolelink>
    </rolelinks></role>
    <role n="m" f="LOC" descr="hotel"/>
  </roles>
  <example src="made up"><text>Then Ann checked in here</text><propbank>
    <rel relloc="2 3">checked in</rel>
    <arg type="ARG0" start="1" end="1">Ann</arg>
    <arg type="ARGM-LOC" start="4" end="4">here</arg>
  </propbank></example>
  <example><text>No offsets</text><propbank><rel relloc="?">checked</rel></propbank></example>
</roleset></predicate></frameset>"""


def test_rolesets(write):
    (roleset,) = read_rolesets(write(FRAME_FILE, "check.xml").parent)
    assert roleset[:3] == ("check_in.03", "register", (("check_in", "v"),))
    assert roleset.roles == (
        ("ARG0", "PAG", "guest", (("verbnet3.4", "appear-48", "theme"),)),
        ("ARGM-LOC", "LOC", "hotel", ()),
    )
    (sentence,) = example_sentences([roleset])
    arguments = (Argument(1, 2, "ARG0"), Argument(4, 5, "ARGM-LOC"))
    assert sentence.frames == (Frame(2, "check_in.03", arguments, particles=(3,)),)
    assert sentence.tree is None and not sentence.all_predicates


def test_missing_and_broken_frame_files(tmp_path, write):
    with pytest.raises(InputError, match="no PropBank frame files"):
        read_rolesets(tmp_path)
    with pytest.raises(InputError, match=r"go\.xml: .*line 1"):
        read_rolesets(write("<frameset>", "go.xml").parent)


def roleset_with(text="Ann ran far away", spans=((0, 1, "ARG0"),), predicate=1, **changes):
    words = tuple(text.split())
    arguments = tuple(ExampleArgument(*span, words[span[0] : span[1]]) for span in spans)
    example = Example(words, (predicate,), (words[predicate],), arguments, "")
    return Roleset("run.02", "", (), (), (example._replace(**changes),))


@pytest.mark.parametrize(
    "changes",
    [
        {"predicate_positions": (2,)},
        {"predicate_positions": (9,)},
        {"arguments": (ExampleArgument(2, 3, "ARG0", ("Ann",)),)},
        {"spans": ()},
        {"spans": [(0, 2, "ARG0")]},
        {"spans": [(2, 4, "ARG0"), (3, 4, "ARG1")]},
        {"spans": [(0, 1, "ARG0"), (2, 3, "ARG0")]},
        {"spans": [(0, 1, "C-ARG0"), (2, 3, "ARG0")]},
        {"spans": [(0, 1, "R-ARG0")]},
        {"spans": [(0, 1, "ARGM-TOP")]},
        {"text": "Ann ran *T*-1"},
        {"text": "Ann ran far, away"},
        {"text": "Ann ran Bob's race"},
        {"source": "ULA-MASC1"},
    ],
)
def test_unsound_examples_are_dropped(changes):
    assert example_sentences([roleset_with()])
    assert not example_sentences([roleset_with(**changes)])


def test_examples_with_one_text_are_merged():
    (sentence,) = example_sentences([roleset_with(predicate=2), roleset_with(), roleset_with()])
    assert [frame.predicate for frame in sentence.frames] == [1, 2]


@pytest.mark.parametrize(
    "text, kept",
    [
        ("x B c , d e f - g h i y", False),
        ("x b c d e f g h y", True),
        ("c d e .", False),
        ("x k l m n y", False),
        ("Thanks !", False),
        ("Thanks to Ann", True),
    ],
)
def test_overlap_with_held_out_text(text, kept):
    held_out = [Sentence(tuple(t.split())) for t in ("a b c d e f g h i j", "k l m n", "thanks")]
    assert HeldOut(s.words for s in held_out).overlaps(text.split()) != kept
