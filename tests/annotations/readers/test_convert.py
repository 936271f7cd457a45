import json

import pytest
from typer.testing import CliRunner

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.annotations.readers.convert import convert
from spacy_ssprpn.annotations.readers.formats import FORMATS
from spacy_ssprpn.cli.convert import CorpusFormat, app
from spacy_ssprpn.errors import InputError, SettingError


def test_the_command_keeps_trees_and_frames(tmp_path, samples):
    trees, columns = samples / "trees.mrg", samples / "conll2005.conll"
    output = tmp_path / "new" / "train.spacy"
    result = CliRunner().invoke(app, [str(trees), str(columns), "-o", str(output)])
    assert "4 sentences, 18 words, 4 trees, 1 frames" in result.output
    assert list(read_corpus(output)) == [*read_trees(trees), *read_columns(columns)]


def test_the_command_offers_every_format():
    assert {each.value for each in CorpusFormat} == set(FORMATS)


def test_folders_are_searched_in_order(tmp_path, write):
    write("(NP (NN second))", "wsj/03/WSJ_0300.MRG")
    write("(NP (NN first))", "wsj/02/wsj_0200.mrg")
    write("not a tree", "wsj/README.txt")
    write(b"\0\5", "wsj/02/._wsj_0200.mrg")
    convert([tmp_path / "wsj"], tmp_path / "out.spacy")
    assert [each.words for each in read_corpus(tmp_path / "out.spacy")] == [("first",), ("second",)]


def test_a_named_format_takes_any_file_name(tmp_path, write):
    path = write("Run run (V*)", "train-set")
    with pytest.raises(InputError, match="--format"):
        convert([path], tmp_path / "out.spacy")
    assert convert([path], tmp_path / "out.spacy", "columns").frames == 1


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("bad.mrg", "(NP (NN a)", "bad.mrg:1"),
        ("empty.mrg", "\n", "no sentences"),
        ("blank.conll", "d 0 0 [WORD] NN (NP*) - -", "skeleton"),
    ],
)
def test_a_failure_leaves_the_old_output(samples, write, name, content, message):
    output = write("old", "out.spacy")
    with pytest.raises(InputError, match=message):
        convert([samples / "trees.mrg", write(content, name)], output, overwrite=True)
    assert output.read_text() == "old"


def test_an_input_is_not_taken_for_the_output(samples, write):
    with pytest.raises(SettingError, match=r"must end in \.spacy"):
        convert([samples / "trees.mrg"], write("(NP (NN a))", "mine.mrg"))


def test_an_earlier_corpus_is_replaced_only_on_request(samples, write):
    output = write("(NP (NN a))", "out.spacy")
    with pytest.raises(SettingError, match="--overwrite"):
        convert([samples / "trees.mrg"], output)
    with pytest.raises(SettingError, match="replace an input"):
        convert([output], output, "brackets", overwrite=True)
    assert output.read_text() == "(NP (NN a))"
    assert convert([samples / "trees.mrg"], output, overwrite=True).trees == 2


def test_failed_parses_are_counted(tmp_path, write):
    path = write("(NP (NN a))\n(())\n(ROOT ())\n(NP (NN b))", "parsed.mrg")
    summary = convert([path], tmp_path / "out.spacy")
    assert str(summary) == "2 sentences, 2 words, 2 trees, 0 frames; 2 empty left out"


def test_a_folder_of_trees_is_not_mixed_with_its_other_files(tmp_path, write):
    write("(NP (NN a))", "bank/a.psd")
    write('{"name": "bank"}', "bank/meta.json")
    summary = convert([tmp_path / "bank"], tmp_path / "out.spacy")
    assert summary.sentences == 1 and str(summary).endswith("meta.json")


def test_no_corpus_file_in_a_folder_is_passed_over(tmp_path, write):
    def record(word):
        return json.dumps({"text": word, "sentences": [{"tokens": [{"start": 0, "end": 1}]}]})

    write("".join(f"1\t{word}" + "\t_" * 8 + "\n\n" for word in "ae"), "bank/0.conllu")
    write("(NP (NN a))", "bank/a.mrg")
    write(record("b"), "bank/b.jsonl")
    write(record("c"), "bank/c.json")
    (tmp_path / "bank/linked").symlink_to(write("(NP (NN d))", "elsewhere/d.mrg").parent)
    convert([tmp_path / "bank"], tmp_path / "out.spacy")
    assert [each.words[0] for each in read_corpus(tmp_path / "out.spacy")] == list("abcde")


def test_a_broken_link_in_a_folder_is_named(tmp_path, write):
    (write("(NP (NN a))", "bank/a.mrg").parent / "more").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="more: a broken link"):
        convert([tmp_path / "bank"], tmp_path / "out.spacy")
