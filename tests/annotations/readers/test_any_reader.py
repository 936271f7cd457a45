import random
from itertools import combinations, pairwise

import pytest

from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.annotations.readers.lines import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS
from spacy_ssprpn.annotations.readers.text import numbered_conllu, numbered_tokenised
from spacy_ssprpn.errors import InputError


def read_conllu(path):
    return (sentence for _, sentence in numbered_conllu(path))


def read_tokenised(path):
    return (sentence for _, sentence in numbered_tokenised(path))


READERS = {
    "trees.mrg": read_trees,
    "propbank.conll": read_columns,
    "conll2012.conll": read_columns,
    "conll2005.conll": read_columns,
    "conll2005-specification.conll": read_columns,
    "words.conllu": read_conllu,
    "tokens.txt": read_tokenised,
}
every_reader = pytest.mark.parametrize("name, read", READERS.items())


@every_reader
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n").replace(" ", "\t"),
        lambda text: "\n \n" + text.replace("\n\n", "\n\n\n") + "\n\n",
        str.rstrip,
    ],
)
def test_the_way_of_saving_changes_nothing(samples, write, name, read, save):
    text = (samples / name).read_text(encoding="utf-8")
    assert list(read(write(save(text)))) == list(read(samples / name))


@every_reader
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named(samples, write, name, read, encoding):
    text = (samples / name).read_text(encoding="utf-8")
    with pytest.raises(InputError, match=r"corpus:\d: not UTF-8"):
        list(read(write(text.encode(encoding))))


@pytest.mark.parametrize("read", [read_trees, read_columns, read_tokenised])
def test_missing_files_and_endless_lines(tmp_path, write, read):
    with pytest.raises(InputError, match="absent: .*check the path"):
        list(read(tmp_path / "absent"))
    with pytest.raises(InputError, match=":2: the line is over the limit"):
        list(read(write("\n" + "a" * (MAX_LINE_CHARACTERS + 1))))


def test_tokenised_text(samples, write):
    assert [len(sentence) for sentence in read_tokenised(samples / "tokens.txt")] == [6, 4]
    with pytest.raises(InputError, match=":1: .*its own line"):
        list(read_tokenised(write("a " * (MAX_SENTENCE_WORDS + 1))))


def damage(text, generator):
    pieces = [*"()*- \n#0", "", "", "(V*)", "(A1*", "*)", "(TOP", "-NONE-", "\n\n", "\u00a0"]
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(text))
        text = text[:start] + generator.choice(pieces) + text[start + generator.randrange(4) :]
    return text


def assert_well_formed(sentence):
    assert sentence.words and all(word.strip() for word in sentence.words)
    if sentence.tree is not None:
        assert len(sentence.tree) == len(sentence)
        for start, end, label in sentence.tree.brackets:
            assert label and 0 <= start < end <= len(sentence)
        for first, second in combinations(sentence.tree.brackets, 2):
            assert (
                first.end <= second.start or first.start <= second.start < second.end <= first.end
            )
    for frame in sentence.frames or ():
        extents = [(at, at + 1) for at in (frame.predicate, *frame.particles)]
        extents += [argument[:2] for argument in frame.arguments]
        assert all(0 <= start < end <= len(sentence) for start, end in extents)
        assert all(left[1] <= right[0] for left, right in pairwise(sorted(extents)))


@every_reader
def test_damaged_files_are_read_soundly_or_refused(samples, write, name, read):
    generator = random.Random(0)
    text = (samples / name).read_text(encoding="utf-8")
    for _ in range(300):
        path = write(damage(text, generator))
        try:
            for sentence in read(path):
                assert_well_formed(sentence)
        except InputError as error:
            assert str(error).startswith(f"{path}:")


def test_conllu_gives_its_syntactic_words(samples, write):
    words = [sentence.words for sentence in read_conllu(samples / "words.conllu")]
    assert words == [("Zoë", "ca", "n't"), ("#",)]
    (sentence,) = read_conllu(write("1\tNew York" + "\t_" * 8))
    assert sentence.words == ("New York",)
    with pytest.raises(InputError, match=":2: expected word 2"):
        list(read_conllu(write("1\ta" + "\t_" * 8 + "\n3\tb" + "\t_" * 8)))
