import sys
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy

from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.output.destination import checked_output, open_output
from spacy_ssprpn.pipeline.inputs.passages import (
    HARD_PASSAGE_CHARACTERS,
    SOFT_PASSAGE_CHARACTERS,
    Passage,
    sentences_in,
)
from spacy_ssprpn.pipeline.inputs.sources import Inputs, batches
from spacy_ssprpn.pipeline.sentences import tokeniser


@pytest.fixture
def read(tmp_path):
    def run(content, input_format=None, name="in.txt", text_column=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Inputs([path], input_format, text_column)

    return run


@pytest.mark.parametrize("start, ending", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_paragraphs_keep_their_line_numbers(read, start, ending):
    passages = read(start + "One\ntwo.\n \n\nThree.".replace("\n", ending))
    assert [(each.line, each.text) for each in passages] == [(1, "One\ntwo."), (5, "Three.")]


def test_an_endless_paragraph_is_cut_between_sentences(read):
    text = 'A line that is wrapped\nand "ends here."\n' * 2000
    passages = list(read(text))
    assert max(len(each.text) for each in passages) < SOFT_PASSAGE_CHARACTERS + 50
    assert all(each.text.endswith('."') for each in passages)
    assert "".join(each.text + "\n" for each in passages) == text


def test_a_paragraph_without_stops_is_cut_too(read):
    passages = list(read("word\n" * 50_000))
    assert max(len(each.text) for each in passages) <= HARD_PASSAGE_CHARACTERS
    assert sum(len(each.text.split()) for each in passages) == 50_000


@pytest.mark.parametrize(
    "input_format, words",
    [("lines", ["Go", "!", "Do", "n't", "."]), ("tokens", ["Go!", "Don't."])],
)
def test_a_line_is_one_sentence(read, input_format, words):
    (passage,) = read("\nGo! Don't.\n\n", input_format)
    (sentence,) = passage.make_doc(spacy.blank("en")).sents
    assert [token.text for token in sentence] == words


def test_json_lines_keep_their_other_fields(read):
    first, second = read('{"id": 7, "Text": "Hi."}\n\n{"tokens": ["New York"]}', name="a.JSONL")
    assert (first.text, first.meta) == ("Hi.", {"id": 7})
    assert (second.line, second.words) == (3, ["New York"])


@pytest.mark.parametrize(
    "line, cause",
    [
        (b"Dogs bark.", "not JSON"),
        (b'["Dogs"]', "one object a line"),
        (b'{"text": 3}', '"text"'),
        (b'{"words": ["a", ""]}', '"words"'),
        (b'{"text": "\\ud800"}', "surrogate"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        pytest.param(b"[" * 200_000, "nested", id="deep"),
        pytest.param(b'{"text": "%s"}' % (b"a" * 1_000_001), "limit", id="long"),
    ],
)
def test_a_bad_line_is_named_after_the_good_ones_are_given(read, line, cause):
    given = []
    with pytest.raises(InputError, match=f"in.txt:4: .*{cause}"):
        for batch in batches(read(b'{"text": "Hi."}\n' * 3 + line + b"\n", "jsonl"), 1000):
            given += batch
    assert [passage.line for passage in given] == [1, 2, 3]


def test_batches_start_small_and_stay_bounded(read):
    sizes = [len(batch) for batch in batches(read("123456789\n" * 20, "lines"), 50)]
    assert sizes == [1, 2, 4, 5, 5, 3]


def test_a_failed_run_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.txt", "old")]


def test_output_keeps_a_link_and_the_permissions_of_its_file(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with open_output(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("name", ["in.json", "in.jsonl", "no-ending"])
@pytest.mark.parametrize(
    "content, lines",
    [
        ('{"text": "A."}\n{"text": "B."}', [1, 2]),
        ('[{"text": "A."}, {"text": "B."}]', [1, 1]),
        ('\n[\n {\n  "text": "A."\n },\n {"text": "B."}\n]\n', [3, 6]),
        ('{\n "text": "A."\n}\n{\n "text": "B."\n}', [1, 4]),
    ],
)
def test_json_is_never_taken_for_prose(read, name, content, lines):
    found = [(passage.text, passage.line) for passage in read(content, name=name)]
    assert found == list(zip(["A.", "B."], lines, strict=True))


@pytest.mark.parametrize("text", ["[1] A note.", "{Braces} stay.", '["Hi," she said.]', "[ ] Milk"])
def test_prose_may_start_with_a_bracket(read, text):
    assert [passage.text for passage in read(text)] == [text]


@pytest.mark.parametrize("content", ['[{"text": "A."}', '[{"text": "A."},\n{"te', '["A."]'])
def test_broken_json_is_named(read, content):
    with pytest.raises(InputError, match=r"in.json:\d: .*(not JSON|object)"):
        list(read(content, name="in.json"))


@pytest.mark.parametrize("tokens", ["[]", '[" "]', "null", '[{"id": 0}]'])
def test_text_is_used_where_there_are_no_tokens(read, tokens):
    (passage,) = read(f'{{"text": "Dogs bark.", "tokens": {tokens}}}')
    assert (passage.text, passage.words) == ("Dogs bark.", None)


def test_tokens_that_differ_from_the_text_are_refused(read):
    (passage,) = read('{"text": "Dogs bark.", "tokens": ["Dogs", "bark", "."]}')
    assert passage.words == ["Dogs", "bark", "."]
    record = '{"text": "Dogs do not bark.", "tokens": ["Dogs", "bark"]}'
    with pytest.raises(InputError, match='in.txt:1: "tokens" does not spell "text"'):
        list(read(record))
    assert [each.text for each in read(record, text_column="text")] == ["Dogs do not bark."]
    assert [each.words for each in read(record, text_column="tokens")] == [["Dogs", "bark"]]


@pytest.mark.parametrize("through_stdin", [False, True])
def test_the_shell_cannot_feed_the_output_back_in(write, monkeypatch, through_stdin):
    path = write("Dogs bark.")
    with path.open("a") as stdout, path.open() as stdin, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout)
        patch.setattr(sys, "stdin", stdin)
        with pytest.raises(SettingError, match="replace an input"):
            checked_output(None, [Path("-") if through_stdin else path], overwrite=False)


def test_text_is_cut_by_the_pipelines_own_splitter():
    nlp = spacy.blank("en")
    passages = [Passage("in.txt", 1, "Shopping list\n- Buy milk\n- Call Ann")]
    assert len(list(sentences_in(passages, nlp))) == 3
    nlp.add_pipe("ss_prpn_parser").splitter = SimpleNamespace(starts=lambda docs: [[0, 1]])
    assert [len(words) for words in sentences_in(passages, nlp)] == [1, 7]


@pytest.mark.parametrize(
    "name, remedy", [("a.PDF", "pdftotext"), ("a.docx", "pandoc"), ("a.xls", "save it as .xlsx")]
)
def test_a_refusal_says_how_to_get_the_text(read, name, remedy):
    with pytest.raises(InputError, match=remedy):
        read("x", name=name).check()
    read("x", "text", name).check()


@pytest.mark.parametrize(
    "content, cause",
    [
        ('id,body\n1,"Good, but slow."\n2,Bad.\n', "table"),
        ("My reviews\n\nid;body\r\n1;Good, but slow.\r\n", "table"),
        ("file\tline\tsentence\nin.txt\t1\tDogs bark.\n", "table"),
        ("1,Good.\n2,Bad.\n", "table"),
        ("doc0\t0\t0\tDogs\tNNS\ndoc0\t0\t1\tbark\tVBP\n", "table"),
        ("(S (NP (NNS Dogs)) (VP (VBP bark)))\n", "trees"),
        ("( (S\n  (NP (NNS Dogs))\n", "trees"),
        ("(INTJ (UH Hi))\n", "trees"),
        ("# Correct these.\nversion: 1\n\nwords: Hi\ntree:  (INTJ (UH Hi))\n", ".marked"),
        ("%PDF-1.4\n", "pdftotext"),
    ],
)
def test_what_is_no_prose_is_refused_under_any_name(read, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read(content))
    assert list(read(content, "text"))


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\nThank you,\nBob",
        "Yes, we came\nNo, we left",
        "It cost 1,000 dollars\nor 2,000 euros",
        "\tIt rained\n\tIt snowed",
        "1.\tBuy milk\n2.\tCall Ann",
        "(A) (i) The buyer pays.",
        "(NASA (the agency) said so.)",
    ],
)
def test_prose_is_not_mistaken_for_a_table_or_trees(read, text):
    assert [passage.text for passage in read(text)] == [text]


def test_decomposed_accents_give_the_same_tokens_over_the_given_text():
    nlp, text = spacy.blank("en"), "At the café. Zoë's 한글  can't, ä\u0323!"
    apart = unicodedata.normalize("NFD", text)
    doc = Passage("in", 1, apart).make_doc(nlp)
    ours = spacy.blank("en", config=tokeniser.CONFIG)(apart)
    assert [token.text_with_ws for token in ours] == [token.text_with_ws for token in doc]
    assert doc.text == apart
    expected = nlp(unicodedata.normalize("NFC", text))
    assert [(unicodedata.normalize("NFC", t.text), t.norm_) for t in doc] == [
        (token.text, token.norm_) for token in expected
    ]
