"""Measures whether markup, or merging tokens, changes what the pipeline finds."""

import html
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import spacy
from spacy.language import Language

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Extent

from ..benchmark.prose import Located, as_written, raw_role_counts
from ..corpora.ewt import read_ewt_text
from ..corpora.running_text import written_form

# What goes before a word, the word as it is written, and what goes after it.
Marked = tuple[str, str, str]
Style = Callable[[Random, Sequence[str], Sequence[bool]], list[Marked]]

_SHARE = 0.1
_TAGS = (
    *((f"<{name}>", f"</{name}>") for name in ("b", "i", "em", "strong", "code")),
    ('<a href="/page?a=1&amp;b=2" title="A page">', "</a>"),
    ('<span class="note big">', "</span>"),
)
_MARKS = (*((mark, mark) for mark in ("*", "**", "_", "`")), ("[", "](https://example.org/a_b)"))
_NEWS_SENTENCES = 300


def compare_markup(nlp: Language, downloads: Path, corpus: Path, split: str) -> Iterator[str]:
    """Yield the role F1 on EWT's documents as they are, and with each style of markup added."""
    gold = {sentence.words: sentence for sentence in read_corpus(corpus / f"ewt-{split}.spacy")}
    texts = [as_written(text, gold) for text in read_ewt_text(downloads, split)]
    yield f"plain: {100 * raw_role_counts(nlp, texts).f1:.2f}"
    styles = {"HTML": _html, "Markdown": _markdown, "footnotes and hyphens": _print}
    for name, style in styles.items():
        random = Random(0)
        marked = [_mark_up(text, style, random) for text in texts]
        yield f"{name}: {100 * raw_role_counts(nlp, marked).f1:.2f}"


def _mark_up(located: Located, style: Style, random: Random) -> Located:
    """Return the text with markup in its gold sentences, and their words' new places."""
    original, sentences = located
    text, done = "", 0
    moved: list[tuple[Sentence, Sequence[Extent]]] = []
    for sentence, extents in sentences:
        # Only a whole word between spaces or marks is emphasised, linked or cut.
        whole = [
            original[start:end].isalpha()
            and not original[start - 1 : start].strip()
            and not original[end : end + 1].isalnum()
            for start, end in extents
        ]
        places: list[Extent] = []
        for (start, end), (before, word, after) in zip(
            extents, style(random, sentence.words, whole), strict=True
        ):
            text += original[done:start] + before
            places.append((len(text), len(text) + len(word)))
            text, done = text + word + after, end
        moved.append((sentence, places))
    return text + original[done:], moved


def _wrap(
    random: Random, words: Sequence[str], whole: Sequence[bool], pairs: Sequence[tuple[str, str]]
) -> list[Marked]:
    """Put pairs of marks around runs of one to three words."""
    before, after, free = [""] * len(words), [""] * len(words), 0
    for first in range(len(words)):
        last = min(first + random.randrange(3), len(words) - 1)
        if first >= free and all(whole[first : last + 1]) and random.random() < _SHARE:
            (before[first], after[last]), free = random.choice(pairs), last + 1
    return list(zip(before, words, after, strict=True))


def _html(random: Random, words: Sequence[str], whole: Sequence[bool]) -> list[Marked]:
    return _wrap(random, list(map(html.escape, words)), whole, _TAGS)


def _markdown(random: Random, words: Sequence[str], whole: Sequence[bool]) -> list[Marked]:
    return _wrap(random, words, whole, _MARKS)


def _print(random: Random, words: Sequence[str], whole: Sequence[bool]) -> list[Marked]:
    """Add footnote marks, and break words at the end of a line."""
    marked = []
    for word, is_whole in zip(words, whole, strict=True):
        if is_whole and len(word) > 5 and random.random() < 2 * _SHARE:
            cut = random.randrange(2, len(word) - 2)
            word = f"{word[:cut]}-\n{word[cut:]}"
        is_cited = (is_whole or word in ",.") and random.random() < _SHARE / 2
        marked.append(("", word, f"[{random.randrange(1, 99)}]" if is_cited else ""))
    return marked


def compare_merges(peer: str, corpus: Path) -> Iterator[str]:
    """Yield how many news sentences get other events or triples once tokens are merged."""
    news = islice(read_corpus(corpus / "wsj-sample.spacy"), _NEWS_SENTENCES)
    nlp = spacy.load(peer)
    docs = list(nlp.pipe(map(written_form, news)))
    ours = [nlp.add_pipe("ss_prpn_parser"), nlp.add_pipe("adut_srl")]

    def events(*steps: Callable) -> list[object]:
        found: list[object] = []
        for original in docs:
            doc = original.copy()
            for step in steps:
                doc = step(doc)
            found.append((doc._.events, doc._.triples))
        return found

    plain = events(*ours)
    for name in "merge_entities", "merge_noun_chunks":
        merge = nlp.create_pipe(name)
        for place, steps in ("before", [merge, *ours]), ("after", [*ours, merge]):
            changed = sum(a != b for a, b in zip(plain, events(*steps), strict=True))
            yield f"{name} {place} the components: {changed} of {len(docs)} sentences change"
