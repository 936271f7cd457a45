from dataclasses import replace

from spacy_ssprpn.annotations.readers.columns import read_columns
from spacy_ssprpn.output.columns import MAX_WHOLE_WORDS, blocks, format_columns
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree


def run_on(clauses):
    length, starts = 3 * clauses, range(0, 3 * clauses, 3)
    brackets = (Bracket(0, length, "S"), *(Bracket(at, at + 3, "S") for at in starts))
    frames = tuple(
        Frame(at + 1, "see.01", (Argument(at, at + 1, "ARG0"), Argument(at + 2, at + 3, "ARG1")))
        for at in starts
    )
    words = tuple(f"w{index}" for index in range(length))
    return Sentence(words, Tree(("NN",) * length, brackets), frames)


def written(sentence):
    return "".join(format_columns(block, "doc", 0) + "\n" for block in blocks(sentence))


def roles(*sentences):
    return [
        (each.words[frame.predicate], label, each.words[start:end])
        for each in sentences
        for frame in each.frames
        for start, end, label, _ in frame.arguments
    ]


def test_columns_grow_in_step_with_a_run_on_sentence_and_lose_nothing(tmp_path):
    sentence = run_on(2000)
    assert len(written(sentence)) < 2.2 * len(written(run_on(1000)))
    (tmp_path / "out").write_text(written(sentence))
    parts = list(read_columns(tmp_path / "out"))
    assert sum((part.words for part in parts), ()) == sentence.words
    assert roles(*parts) == roles(sentence)
    assert sum(len(part.tree.brackets) - 1 for part in parts) == 2000


def test_a_sentence_of_possible_length_stays_whole():
    sentence = run_on(MAX_WHOLE_WORDS // 3)
    assert list(blocks(sentence)) == [sentence]


def test_no_frame_is_cut():
    sentence = replace(run_on(200), frames=(Frame(0, "see.01", (Argument(400, 410, "ARG1"),)),))
    assert roles(*blocks(sentence)) == roles(sentence)
