"""Draws treebank sentences and phrases at random for the layouts."""

import re
from collections.abc import Sequence
from random import Random

from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Tree

from ..corpora.running_text import detokenise, written_form

Document = Sequence[Sentence]

_LOST_CHARACTER = re.compile(r"\w\?|\? ?\w|^\?|[.,] \?")


class Material:
    """Draws from treebanks. Each source is a treebank's documents, with its share of the draws."""

    def __init__(self, sources: Sequence[tuple[Sequence[Document], float]], seed: int) -> None:
        self.random = Random(seed)
        self._shares = [share for _, share in sources]
        self._running = [
            [s for d in documents for s in d if _is_sound(s)] for documents, _ in sources
        ]
        self._whole = [list(filter(_is_whole, sentences)) for sentences in self._running]
        self._pools: dict[str, list[str]] = {}
        most = max(
            share / len(whole) for whole, share in zip(self._whole, self._shares, strict=True)
        )
        for whole, share in zip(self._whole, self._shares, strict=True):
            for sentence in self.random.sample(whole, int(share / most)):
                self._collect(sentence)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, options: Sequence[str]) -> str:
        return self.random.choice(options)

    def between(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def running(self, count: int) -> list[str]:
        """Return consecutive sentences, unchanged."""
        (sentences,) = self.random.choices(self._running, self._shares)
        start = self.random.randrange(len(sentences))
        return list(map(written_form, sentences[start : start + count]))

    def tagged(self) -> tuple[list[str], list[str]]:
        """Return the words and tags of a whole sentence."""
        (sentences,) = self.random.choices(self._whole, self._shares)
        sentence = self.random.choice(sentences)
        return list(sentence.words), list(tree_of(sentence).tags)

    def sentence(self) -> str:
        return self.draw("short") if self.chance(0.5) else detokenise(*self.tagged())

    def draw(self, *kinds: str) -> str:
        """Return a phrase of this kind, or a sentence for `short`, `question` and `exclamation`."""
        return self.one_of(self._pools.get(self.one_of(kinds)) or self._pools["short"])

    def _collect(self, sentence: Sentence) -> None:
        words, tree = sentence.words, tree_of(sentence)

        def add(kind: str, start: int, end: int) -> None:
            text = detokenise(words[start:end], tree.tags[start:end])
            self._pools.setdefault(kind, []).append(text)

        if len(words) <= 16 and not {"``", "''", '"'} & {*words, *tree.tags}:
            add({"?": "question", "!": "exclamation"}.get(words[-1], "short"), 0, len(words))
        for start, end, label in tree.brackets:
            tags = tree.tags[start:end]
            if end - start > 9 or not all(tag[0].isalpha() for tag in tags):
                continue
            if label == "NP" and len(tags) <= 2 and set(tags) == {"NNP"}:
                if all(word.isalpha() and word.istitle() for word in words[start:end]):
                    add("name", start, end)
            elif label == "NP" and len(tags) <= 6 and tags[-1].startswith("NN"):
                add("thing", start, end)
                add("noun", end - 1, end)
            elif label == "VP" and len(tags) > 1 and tags[0] in ("VB", "VBD"):
                add("command" if tags[0] == "VB" else "deed", start, end)
            elif label == "S" and len(tags) > 2 and tags[0] in ("DT", "PRP", "NNP", "PRP$"):
                add("clause", start, end)
            elif label == "PP":
                add("circumstance", start, end)


def tree_of(sentence: Sentence) -> Tree:
    assert sentence.tree is not None
    return sentence.tree


def _is_sound(sentence: Sentence) -> bool:
    """Tell whether a sentence has a tree and is intact. Some of MASC has "?" for curly quotes."""
    return sentence.tree is not None and not _LOST_CHARACTER.search(" ".join(sentence.words))


def _is_whole(sentence: Sentence) -> bool:
    """Tell whether a sentence is a clause with a capital, a final stop and no other stop."""
    words, brackets = sentence.words, tree_of(sentence).brackets
    return (
        2 < len(words) <= 45
        and words[0][0].isupper()
        and words[-1] in (".", "?", "!")
        and "." not in tree_of(sentence).tags[:-1]
        and bool(brackets)
        and brackets[0].label.startswith("S")
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return text if text.startswith(("I ", "I'")) else text[:1].lower() + text[1:]


def unstopped(text: str) -> str:
    return text.rstrip(".?! ") or text
