"""Scores referents against gold chains and parts against labelled rows, each with a baseline."""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Token

from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.pipeline.pronouns import mentions as kinds
from spacy_ssprpn.pipeline.pronouns.mentions import FORMS, PRONOUNS, Mentions

from .corpora import GUM, Text

# For each pronoun that gets an answer, the head of the answer.
Answers = dict[Token, Token]

_ANY_PRONOUN = {*PRONOUNS} | {
    *"i me my mine myself we us our ours ourselves you your yours yourself yourselves".split(),
    *"thou thee thy thine ye who whom whose".split(),
}
# The baseline takes a name for "he" and "she", a singular noun for "it", and a plural for "they".
_AGREEING = [kinds.NAME], [kinds.NAME], [kinds.NOUN], [kinds.NAMES, kinds.NOUNS, kinds.GROUP]


def score_referents(nlp: Language, texts: Iterable[Text]) -> Iterator[str]:
    """Yield a line of precision and recall for each corpus and method."""
    methods: dict[str, Callable[[Doc], Answers]] = {"resolver": _ours, "nearest": _nearest}
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for doc, text in nlp.pipe(((text.doc, text) for text in texts), as_tuples=True):
        for name, method in methods.items():
            totals[text.corpus, name] += count_right(text, method(doc))
    for (corpus, name), total in totals.items():
        precision, recall = (100 * total["right"] / max(total[k], 1) for k in ("given", "wanted"))
        yield f"{corpus}\t{name}\t{precision:.1f} / {recall:.1f}\t{total['wanted']} pronouns"


def count_right(text: Text, answers: Answers) -> Counter[str]:
    """Count an answer as right if its head is in a mention of the chain that is no pronoun.

    Only GUM marks all pronouns that stand for something. Elsewhere, unmarked ones do not count.
    """
    characters = text.doc.text
    gold: dict[int, list[tuple[int, int]]] = {}
    for chain in text.chains:
        nouns = [each for each in chain if characters[slice(*each)].lower() not in _ANY_PRONOUN]
        gold |= {start: nouns for start, end in chain if characters[start:end] in PRONOUNS}
    given = {p.idx: head.idx for p, head in answers.items() if p.idx in gold or text.corpus == GUM}
    right = sum(any(a <= at < b for a, b in gold.get(p, ())) for p, at in given.items())
    return Counter(right=right, given=len(given), wanted=sum(map(bool, gold.values())))


def _ours(doc: Doc) -> Answers:
    referents = ((token, token._.referent) for token in doc if token.text in PRONOUNS)
    return {token: referent._.head for token, referent in referents if referent}


def _nearest(doc: Doc) -> Answers:
    sentences = marked_sentences(doc[:])
    mentions = Mentions([[(each.words, each.tree) for each in sentences]])
    answers, latest = {}, {}
    for row, kind in enumerate(mentions.columns.kind.tolist()):
        if kind >= kinds.NAME:
            latest[kind] = row
        elif rows := [latest[each] for each in _AGREEING[kind // FORMS] if each in latest]:
            pronoun, noun = (
                sentences[k].span(a, b) for k, a, b in map(mentions.place, (row, max(rows)))
            )
            answers[pronoun[0]] = noun._.head
    return answers


def score_parts(nlp: Language, texts: Iterable[Text], labels: Path, split: str) -> str:
    """Return how often `part` is as labelled, beside calling ARG0 agent and ARG1 patient.

    A row gives a text's number, a sentence's characters there, and those of a predicate and an
    argument in the sentence. A row whose argument the pipeline does not find counts as wrong.
    """
    with labels.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]
    wholes = [text.doc.text for text in islice(texts, max(int(row["text"]) for row in rows) + 1)]
    sentences = (wholes[int(row["text"])][int(row["start"]) : int(row["end"])] for row in rows)
    ours = plain = 0
    for row, doc in zip(rows, nlp.pipe(sentences), strict=True):
        roles = {(e.predicate.idx, r.span.start_char): r for e in doc._.events for r in e.roles}
        if role := roles.get((int(row["predicate"]), int(row["argument"]))):
            ours += role.part == row["part"]
            plain += {"ARG0": "agent", "ARG1": "patient"}.get(role.label, "other") == row["part"]
    return f"parts\t{ours / len(rows):.1%}\tby label {plain / len(rows):.1%}\t{len(rows)} rows"
