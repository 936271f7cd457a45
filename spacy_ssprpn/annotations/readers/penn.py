"""Holds the Penn Treebank's labels and conventions, which several readers share."""

import re
from functools import lru_cache

from ...structures.trees import UNLABELLED, Bracket, Tree
from .lines import MAX_DEPTH, MAX_SENTENCE_WORDS

EMPTY_TAG = "-NONE-"
MAX_PHRASES = 10 * MAX_SENTENCE_WORDS

# The labels of the Penn Treebank, with those that OntoNotes, EWT, MASC and CRAFT add.
PHRASES = frozenset(
    """
    ADJP ADVP CONJP EDITED FRAG INTJ LST META NAC NML NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ
    UCP VP WHADJP WHADVP WHNP WHPP X
    """.split()
)
TAGS = frozenset(
    """
    # $ '' , -LRB- -RRB- -LSB- -RSB- . : `` ADD AFX CC CD CODE DT EX FW GW HYPH IN JJ JJR JJS LS MD
    NFP NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SU SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP
    WP$ WRB XX
    """.split()
)
FUNCTIONS = frozenset(
    """
    ADV BNF CLF CLR DIR DTV ETC EXT FRM HLN IMP LGS LOC MNR NOM PRD PRP PUT SBJ SEZ TMP TPC TTL UNF
    VOC
    """.split()
)

# CRAFT's kinds of text. Other treebanks have a phrase TITLE, so that one goes only at the top.
_KINDS_OF_TEXT = {"HEADING", "CAPTION", "CIT"}
_WRAPPERS = {"", "TOP", "ROOT", "VROOT", "S1", "TITLE", *_KINDS_OF_TEXT}
_PHRASE_LABEL = re.compile(
    r"S|SBARQ?|SINV|SQ|FRAG|NML|NX|RRC|X|NT|(WH?)?(N|V|P|I|C|A|Q|ADJ|ADV|CONJ|UC)P"
)
_QUOTES = {"``": '"', "''": '"'}
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "&#40;": "(",
    "&#41;": ")",
    "\\/": "/",
    "\\*": "*",
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE | re.ASCII)
# SPMRL's `##case=nom##` and Keyaki's `;{TOPIC}`.
_FEATURES = re.compile(r"(?<=.)(##|;).*")
_FUNCTION_MARK = re.compile(r"(?<=.)[-=*]")


class Malformed(ValueError):
    """Names a fault in a sentence. Its reader adds the file and line."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


def unescape(word: str) -> str:
    """Return a treebank's word as it stands in running text."""
    return _QUOTES.get(word) or _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word)


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, tuple[str, ...]]:
    """Return a phrase's category and function tags, without indices or features."""
    category, *suffixes = _FUNCTION_MARK.split(_FEATURES.sub("", label))
    return category or UNLABELLED, tuple(tag for tag in suffixes if tag and not tag.isdigit())


@lru_cache(maxsize=4096)
def plain_tag(tag: str) -> str:
    """Return a POS tag without features. It keeps its hyphens, except in SPMRL's treebanks."""
    if "##" in tag[1:] and not tag.startswith("-"):
        return split_label(tag)[0]
    return _FEATURES.sub("", tag)


@lru_cache(maxsize=4096)
def is_phrase_label(label: str) -> bool:
    """Tell whether a label is one of those that most treebanks use for phrases."""
    category = split_label(label)[0]
    return category.upper() in _WRAPPERS or bool(_PHRASE_LABEL.fullmatch(category))


class TreeBuilder:
    """Builds a tree from brackets and tags in order, and drops wrappers and empty phrases."""

    def __init__(self) -> None:
        self._tags: list[str] = []
        self._brackets: list[Bracket] = []
        self._functions: list[tuple[str, ...]] = []
        self._open: list[int] = []
        self._wrappers = 0

    @property
    def depth(self) -> int:
        return len(self._open)

    def open(self, label: str) -> None:
        if self.depth == MAX_DEPTH:
            raise Malformed(f"brackets nest deeper than the limit of {MAX_DEPTH:,}")
        if len(self._brackets) == MAX_PHRASES:
            raise Malformed(f"the tree is over the limit of {MAX_PHRASES:,} phrases")
        outermost = self.depth == len(self._brackets) == self._wrappers and not self._tags
        if outermost and label.upper() in _WRAPPERS:
            self._wrappers += 1
        self._open.append(len(self._brackets))
        category, functions = split_label(label)
        self._brackets.append(Bracket(len(self._tags), len(self._tags), category))
        self._functions.append(functions)

    def add_word(self, tag: str) -> None:
        if len(self._tags) == MAX_SENTENCE_WORDS:
            raise Malformed(f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words")
        self._tags.append(tag)

    def close(self) -> None:
        if not self._open:
            raise Malformed("')' closes no bracket")
        index = self._open.pop()
        self._brackets[index] = self._brackets[index]._replace(end=len(self._tags))

    def finish(self) -> Tree:
        if self._open:
            raise Malformed(f"the tree lacks {self.depth} closing bracket(s)")
        kept = [
            k
            for k, b in enumerate(self._brackets)
            if k >= self._wrappers and b.start < b.end and b.label not in _KINDS_OF_TEXT
        ]
        functions = tuple(self._functions[k] for k in kept)
        brackets = tuple(self._brackets[k] for k in kept)
        return Tree(tuple(self._tags), brackets, functions if any(functions) else None)
