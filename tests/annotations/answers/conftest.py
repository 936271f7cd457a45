import nltk
import pytest
import spacy
from spacy.tokens import Doc

from spacy_ssprpn import register_extensions
from spacy_ssprpn.annotations.plain_data import write_frames, write_tree
from spacy_ssprpn.annotations.printing.nltk_trees import _flatten
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.pipeline.sentences.finding import mark_one_sentence
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.trees import Tree

NO_SPACE_BEFORE = {",", ".", "?", "n't", "'s", "-", ")"}


@pytest.fixture(scope="session")
def build():
    """A Doc from a tree in which `dog/NN` is a word, and frames as (word, roleset, arguments).

    Arguments map labels to their words. Labels may carry function tags.
    """
    register_extensions()
    vocab = spacy.blank("en").vocab

    def run(brackets, *frames):
        def leaf(text):
            word, _, tag = text.rpartition("/")
            return nltk.Tree(tag, [{"LRB": "(", "RRB": ")"}.get(word, word)])

        words, tree = _flatten(nltk.Tree.fromstring(brackets, read_leaf=leaf))
        labels = [bracket.label.split("-") for bracket in tree.brackets]
        plain = (b._replace(label=label[0]) for b, label in zip(tree.brackets, labels, strict=True))
        tree = Tree(tree.tags, tuple(plain), tuple(tuple(label[1:]) for label in labels))
        spaces = [
            after not in NO_SPACE_BEFORE and word not in "(-"
            for word, after in zip(words, [*words[1:], "."], strict=True)
        ]
        doc = mark_one_sentence(Doc(vocab, words=words, spaces=spaces))

        def place(text):
            wanted = text.split()
            start = next(k for k in range(len(words)) if words[k : k + len(wanted)] == wanted)
            return start, start + len(wanted)

        def frame(word, roleset, roles):
            arguments = sorted(Argument(*place(text), label, 0.9) for label, text in roles.items())
            return Frame(place(word)[0], roleset, tuple(arguments))

        write_tree(*marked_sentences(doc[:]), tree)
        write_frames(*marked_sentences(doc[:]), [frame(*each) for each in frames])
        return doc

    return run
