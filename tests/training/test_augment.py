from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree
from spacy_ssprpn.training.augment import join_hyphens, split_hyphens


def sentence(words, tags, brackets, frames=()):
    tree = Tree(tuple(tags.split()), tuple(Bracket(*bracket) for bracket in brackets))
    return Sentence(tuple(words.split()), tree, frames)


def test_joining_moves_brackets_and_frames():
    split = sentence(
        "well - known cats sleep",
        "RB HYPH VBN NNS VBP",
        [(0, 5, "S"), (0, 4, "NP"), (0, 3, "ADJP"), (4, 5, "VP")],
        (Frame(2, "know.01", ()), Frame(4, "sleep.01", (Argument(0, 4, "ARG0"),))),
    )
    assert join_hyphens(split) == sentence(
        "well-known cats sleep",
        "JJ NNS VBP",
        [(0, 3, "S"), (0, 2, "NP"), (2, 3, "VP")],
        (Frame(2, "sleep.01", (Argument(0, 2, "ARG0"),)),),
    )


def test_a_hyphen_between_phrases_stays_apart():
    split = sentence("New York - based", "NNP NNP HYPH VBN", [(0, 4, "ADJP"), (0, 2, "NML")])
    assert join_hyphens(split) == split


def test_splitting_puts_the_frame_on_the_last_part():
    def frames(verb):
        roles = (Argument(0, 1, "ARG0"), Argument(verb + 1, verb + 2, "ARG1"))
        return (Frame(verb, "reelect.01", roles),)

    joined = sentence("We re-elected her", "PRP VBD PRP", [(0, 3, "S"), (1, 3, "VP")], frames(1))
    assert split_hyphens(joined) == sentence(
        "We re - elected her", "PRP AFX HYPH VBD PRP", [(0, 5, "S"), (1, 5, "VP")], frames(3)
    )
