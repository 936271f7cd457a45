"""The bundled pipeline, and the invariants that hold whatever its weights have learned."""

from collections import Counter
from itertools import pairwise

import nltk
import pytest
import spacy

from spacy_ssprpn.annotations.printing.brackets import escape
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.pipeline.sentences.markup import find_markup


@pytest.fixture(scope="session")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser", config={"benepar_extensions": True, "device": "cpu"})
    nlp.add_pipe("adut_srl", config={"device": "cpu"})
    return nlp


@pytest.fixture(scope="session")
def check():
    def check_doc(doc):
        sentences = [s for s in doc.sents if marked_sentences(s)]
        for sentence, tree in zip(sentences, doc._.trees, strict=True):
            words = [token.text for token in sentence if not token.is_space]
            if find_markup(doc.text):
                words = tree.leaves()
            assert tree.leaves() == words
            for text in str(tree), sentence._.parse_string:
                assert nltk.Tree.fromstring(text).leaves() == [escape(word) for word in words]
        _check_nesting(doc._.constituents)
        for frame in doc._.frames:
            _check_frame(frame)

    return check_doc


def _check_nesting(spans):
    open_ends = []
    for span in spans:
        assert span.label_ and not span[0].is_space and not span[-1].is_space
        while open_ends and open_ends[-1] <= span.start:
            open_ends.pop()
        assert not open_ends or span.end <= open_ends[-1]
        open_ends.append(span.end)
    assert [span.start for span in spans] == sorted(span.start for span in spans)


def _check_frame(frame):
    sentence = frame.predicate.sent
    verb = [(token.i, token.i + 1) for token in (frame.predicate, *frame.particles)]
    pieces = sorted(verb + [(each.span.start, each.span.end) for each in frame.arguments])
    assert sentence.start <= pieces[0][0] and pieces[-1][1] <= sentence.end
    assert all(end <= start for (_, end), (start, _) in pairwise(pieces))
    labels = [argument.label for argument in frame.arguments]
    assert all(Counter(labels)[f"ARG{number}"] <= 1 for number in range(6))
    for index, label in enumerate(labels):
        assert not label.startswith("C-") or label[2:] in labels[:index]
        assert not label.startswith("R-") or label[2:] in labels
    assert all(0 <= argument.score <= 1 + 1e-6 for argument in frame.arguments)


@pytest.fixture(scope="session")
def analysis():
    """What two runs must agree on, in word positions. Scores may differ by rounding."""

    def summarise(doc):
        position = {token.i: k for k, token in enumerate(t for t in doc if not t.is_space)}

        def place(span):
            return span.label_, position[span.start], position[span.end - 1]

        frames = [
            (position[frame.predicate.i], frame.roleset, [place(a.span) for a in frame.arguments])
            for frame in doc._.frames
        ]
        tags = [tag for tree in doc._.trees for _, tag in tree.pos()]
        return tags, [place(span) for span in doc._.constituents], frames

    return summarise


@pytest.fixture(scope="session")
def texts():
    return [
        "The committee approved the plan, but nobody told the workers who had asked for it.",
        "",
        'She whispered, "We should flee now," and bolted the door. Nobody followed.',
        "Thanks!",
        "If it rains tomorrow (and it might), the match will be\nput off until Friday.",
        " \n",
        "Scotty gazed at ugly gray slums.\n\nHe wanted to leave; his mother refused to listen.",
        "um so i was like thinking we could you know fix the the roof ourselves",
    ]
