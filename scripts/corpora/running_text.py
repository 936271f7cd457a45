"""This module makes running text with the offsets of its gold sentences and words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Extent

PARAGRAPH_BREAK = "\n\n"

_CLOSING = frozenset(
    {*",.;:?!%)]}”’", "...", "''", "n't", "na", "'s", "'re", "'ve", "'ll", "'d", "'m", "’s", "n’t"}
)
_OPENING = frozenset({*"([{“‘$£#`", "``"})
_UNSPOKEN = re.compile(r"""[,;:?!"“”()\[\]…—]|\.(?!\w)|(?<!\w)[-']+|--+""")
_QUOTES = {"``": '"', "''": '"', "`": "'"}


@dataclass(frozen=True)
class RunningText:
    """A running text has the character extent of each word, and blank lines between paragraphs."""

    text: str
    sentences: tuple[tuple[Extent, ...], ...]

    @classmethod
    def joined(cls, sentences: Iterable[Sequence[tuple[str, str]]]) -> "RunningText":
        """Build a text from sentences in which each word comes with the white space before it."""
        text, extents = "", []
        for sentence in sentences:
            words = []
            for space, word in sentence:
                text += space + word if text else word
                words.append((len(text) - len(word), len(text)))
            extents.append(tuple(words))
        return cls(text, tuple(extents))

    def paragraphs(self) -> list[list[str]]:
        """Return the text of each sentence, grouped by paragraph."""
        paragraphs: list[list[str]] = []
        extents = [(words[0][0], words[-1][1]) for words in self.sentences]
        for (_, before), (start, end) in pairwise([(0, 0), *extents]):
            if not paragraphs or PARAGRAPH_BREAK in self.text[before:start]:
                paragraphs.append([])
            paragraphs[-1].append(self.text[start:end])
        return paragraphs


def read_conllu_text(path: Path) -> RunningText:
    """Return a CoNLL-U document with its own spacing and paragraphs."""
    sentences: list[list[tuple[str, str]]] = []
    space, joined_until, space_after = "", 0, ""
    for _, line in numbered_lines(path):
        index, *cells = line.split("\t")
        if line.startswith("# newpar"):
            space = PARAGRAPH_BREAK
        elif len(cells) == 9 and "." not in index:
            first, _, last = index.partition("-")
            # A range such as 1-2 gives the spacing of the words in it.
            if last or int(first) > joined_until:
                joined_until = int(last or first)
                space_after = "" if "SpaceAfter=No" in cells[8] else " "
            if not last:
                if first == "1":
                    sentences.append([])
                sentences[-1].append((space, cells[0]))
                space = space_after if int(first) == joined_until else ""
        elif not line:
            joined_until = 0
    return RunningText.joined(sentences)


def detokenise(words: Sequence[str], tags: Sequence[str]) -> str:
    """Join a treebank's words with the spaces that a writer would have typed."""
    parts, glued, quoted = [], True, False
    for at, (word, tag) in enumerate(zip(words, tags, strict=True)):
        closes, opens = word.lower() in _CLOSING or tag == "POS", word in _OPENING
        if word in ('"', "'") and tag != "POS":
            ends = quoted or at == len(words) - 1 or (at > 0 and words[at - 1] in (".", "?", "!"))
            closes = tag == "''" or (tag != "``" and ends)
            opens = quoted = not closes
        elif tag == "HYPH" or word == "/":
            closes = opens = True
        # Treebanks repeat the stop of a final abbreviation.
        if not (word == "." and at and words[at - 1].endswith(".")):
            parts.append(("" if glued or closes else " ") + _QUOTES.get(word, word))
        glued = opens
    return "".join(parts)


def written_form(sentence: Sentence) -> str:
    """Return a sentence as a writer would have typed it."""
    return detokenise(sentence.words, sentence.tree.tags if sentence.tree else [""] * len(sentence))


def spoken_form(text: str) -> str:
    """Return a text without the punctuation that a speech recogniser would leave out."""
    return " ".join(_UNSPOKEN.sub(" ", text).split())
