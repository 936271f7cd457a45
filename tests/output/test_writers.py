import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import nltk
import pytest
from spacy.vocab import Vocab

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.annotations.events.words import role_name
from spacy_ssprpn.annotations.plain_data import make_doc
from spacy_ssprpn.annotations.printing.brackets import TreeStyle
from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.errors import AnnotationError, SettingError
from spacy_ssprpn.output.pictures import render
from spacy_ssprpn.output.writers import Result, choose_writer
from spacy_ssprpn.pipeline.inputs.passages import Passage
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

GAZING = Sentence(
    ("Zoë", "gazed", "up", "at", "hill(s)"),
    Tree(
        ("NNP", "VBD", "RP", "IN", "NNS"),
        (Bracket(0, 5, "S"), Bracket(0, 1, "NP"), Bracket(1, 5, "VP"), Bracket(3, 5, "PP")),
    ),
    (Frame(1, "gaze.01", (Argument(0, 1, "ARG0"), Argument(3, 5, "ARG1")), particles=(2,)),),
)
GREETING = Sentence(("Hi",), Tree(("UH",), (Bracket(0, 1, "INTJ"),)), ())
MARKUP = Sentence(
    ("<script>x</script>", "\x1b[2Jran"),
    Tree(("<i>", "VBD"), (Bracket(0, 2, "<b>"),)),
    (Frame(1, "<u>.01", (Argument(0, 1, '"><img>'),)),),
)


def write(name, *sentences, explain=None):
    doc = make_doc(Vocab(), sentences)
    passage = Passage("in.txt", 3, doc.text, meta={"id": "a\u2028b"})
    render, join = choose_writer(name, TreeStyle(), "tsv")
    return b"".join(join([b"".join(render([Result(passage, doc, explain)]))]))


@pytest.mark.parametrize("name, read", [("conll", read_columns), ("spacy", read_corpus)])
def test_whole_analyses_read_back(tmp_path, name, read):
    (tmp_path / "out").write_bytes(write(name, GAZING, GREETING))
    assert list(read(tmp_path / "out")) == [GAZING, GREETING]


def test_brackets_read_back(tmp_path):
    (tmp_path / "out").write_bytes(write("brackets", GAZING, GREETING))
    read = [(each.words, each.tree) for each in read_trees(tmp_path / "out")]
    assert read == [(GAZING.words, GAZING.tree), (GREETING.words, GREETING.tree)]


def test_json_offsets_count_characters():
    (line,) = write("jsonl", GREETING, GAZING, explain=lambda f: f.roleset).decode().splitlines()
    record = json.loads(line)
    text, sentence = record["text"], record["sentences"][1]
    (frame,) = sentence["frames"]
    assert (record["file"], record["line"], record["meta"]) == ("in.txt", 3, {"id": "a\u2028b"})
    assert [text[a["start"] : a["end"]] for a in frame["arguments"]] == ["Zoë", "at hill(s)"]
    assert frame["predicate"] == {"text": "gazed", "start": 7, "end": 12}
    assert frame["explanation"] == "gaze.01"
    assert sentence["constituents"][1] == {
        "label": "NP",
        "start": 3,
        "end": 6,
        "head": {"text": "Zoë", "start": 3, "end": 6},
    }


def test_readable_output_has_the_tree_and_described_roles():
    output = write("readable", GAZING).decode()
    tree, roles = output.removeprefix("Zoë gazed up at hill(s)\n").split("gaze.01: gazed up\n")
    assert nltk.Tree.fromstring(tree) == nltk.Tree.fromstring(write("brackets", GAZING).decode())
    assert roles.split()[:3] == ["ARG0", "Zoë", "[looker]"]


def test_text_cannot_steer_a_terminal():
    assert b"\x1b" not in write("readable", MARKUP)


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_in_a_self_contained_page():
    page = Elements(write("html", MARKUP, explain=lambda frame: "<a>").decode())
    assert not page.tags & {"script", "i", "b", "u", "img", "a", "link"}
    assert not page.attributes & {"src", "href"}
    assert page.text.count("<script>x</script>") == 3


def test_render_serves_notebooks_and_files(tmp_path):
    doc = make_doc(Vocab(), [GAZING, GREETING])
    assert "ARG0: looker" in render(doc)._repr_html_()
    assert render(doc[5:])._repr_html_().count("<svg") == 1
    render([doc, doc]).save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<svg") == 4


def test_render_says_when_there_is_nothing_to_draw():
    with pytest.raises(AnnotationError, match="ss_prpn_parser"):
        render(make_doc(Vocab(), [Sentence(("Hi",))]))


def test_modifiers_and_references_are_glossed_and_unknown_roles_are_not():
    labels = ["R-ARG0", "R-ARGM-TMP", "ARG5", "ARGM-ODD"]
    assert [role_name("gaze.01", label) for label in labels] == ["looker", "time", None, None]


def test_a_picture_is_what_its_ending_says(tmp_path):
    picture = render(make_doc(Vocab(), [GAZING, MARKUP]))
    picture.save(tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert {"<script>x</script>", "gaze.01: [ARG0 Zoë] [ARG1 at hill(s)]"} < set(root.itertext())
    with pytest.raises(SettingError, match=".html, .svg"):
        picture.save(tmp_path / "a.png")
