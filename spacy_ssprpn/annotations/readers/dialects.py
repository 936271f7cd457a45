"""Removes what treebanks put into their trees besides words and phrases."""

import re

from .nesting import Group
from .penn import EMPTY_TAG, is_phrase_label, unescape

_ABOUT_A_WORD = re.compile(r"lemma|exp_\w+")  # Greynir
_MARKUP = re.compile(r"<.*|\{.*\}|>+")  # MASC's CODE leaves, which also hold real brackets
_INDEXED_TRACE = re.compile(r"\*[A-Z]+\*-\d+")

# The Penn historical corpora and their kin, such as IcePaHC and Keyaki, have no -NONE-.
_HISTORICAL_CLAUSE = re.compile(r"IP-(MAT|SUB|IMP)\b")
_HISTORICAL_NOTE = re.compile(r"ID|CODE|METADATA|CODING(-.*)?")
_LITERAL_TAG = re.compile(r"(NUM|CD|CL|SYM|PU|PUNC)(-.*)?")
_WITH_LEMMA = re.compile(r"(.[^-]*)-(.+)")
_TAG_WITH_CASE = re.compile(r".+-[NADG]")
_DASH = re.compile(r"</?dash/?>")


class Dialect:
    """Removes traces, lemmas and notes from the trees of one file, as its treebank writes them."""

    def __init__(self, historical: bool) -> None:
        self._historical = historical
        self._has_lemmas = False

    def clean(self, root: Group) -> None:
        """Change a tree so that its groups with text are just the words of the running text."""
        historical = self._historical or _looks_historical(root)
        nodes = []
        for node in root.walk():
            nodes.append(node)
            if node.children:
                node.children = [c for c in node.children if not _is_note(node, c, historical)]
                if not (node.children or node.text):
                    node.label = ""
        _lift_bracketed_words(nodes)
        leaves = []
        for node in root.walk():
            if not node.children and _is_empty(node, historical):
                node.label = node.text = ""
            elif node.text:
                leaves.append(node)
        if historical:
            self._drop_lemmas(leaves)
        for leaf in leaves:
            leaf.text = unescape(leaf.text.replace("\\&#", "&#"))

    def _drop_lemmas(self, leaves: list[Group]) -> None:
        """Cut IcePaHC's `word-lemma` down to the word, once the file has shown that pattern."""
        pairs = [(leaf, pair) for leaf in leaves if (pair := _WITH_LEMMA.fullmatch(leaf.text))]
        if 2 * len(pairs) > len(leaves):
            self._has_lemmas |= len(pairs) == len(leaves) > 2 or any(
                pair[1].lower() == pair[2].lower() or _TAG_WITH_CASE.fullmatch(leaf.label)
                for leaf, pair in pairs
            )
        if self._has_lemmas:
            for leaf, pair in pairs:
                leaf.text = pair[1]
            for leaf in leaves:
                leaf.text = _DASH.sub("-", leaf.text)


def _looks_historical(root: Group) -> bool:
    has_id = not root.label and any(child.label == "ID" for child in root.children)
    return has_id or any(_HISTORICAL_CLAUSE.match(node.label) for node in root.walk())


def _is_note(parent: Group, node: Group, historical: bool) -> bool:
    """Tell whether a node is a remark about the text, such as a lemma or an identifier."""
    if parent.text:
        return bool(_ABOUT_A_WORD.fullmatch(node.label))
    if node.label == "META":  # in IcePaHC it holds real words, such as headings
        return any(child.label.startswith("ID-") for child in node.children)
    return historical and bool(_HISTORICAL_NOTE.fullmatch(node.label))


def _lift_bracketed_words(nodes: list[Group]) -> None:
    """Turn `(NN (word))` into `(NN word)`, and `(NNP (two words))` too where that is usual."""
    words = sum(bool(node.text) for node in nodes)
    holders = [
        (node, child)
        for node in nodes
        if node.label and not node.text and len(node.children) == 1
        for child in node.children
        if child.label and not child.children
    ]
    is_rule = sum(not child.text for _, child in holders) >= words
    for node, child in holders:
        if child.text:
            is_word = is_rule and not is_phrase_label(node.label)
        else:
            is_word = not (is_phrase_label(node.label) and is_phrase_label(child.label))
        if is_word:
            node.text, node.children = f"{child.label} {child.text}".rstrip(), []


def _is_empty(leaf: Group, historical: bool) -> bool:
    """Tell whether a leaf is a trace or markup, and so no word of the text."""
    tag, word = leaf.label, leaf.text
    if tag.upper() == EMPTY_TAG or word == EMPTY_TAG or _INDEXED_TRACE.fullmatch(word):
        return True
    if tag == "CODE":
        return bool(_MARKUP.fullmatch(word))
    if not (word.startswith("*") or word == "0"):
        return False
    # Elsewhere an asterisk or a zero with a tag is a word.
    if historical:
        return not _LITERAL_TAG.fullmatch(tag)
    return tag not in ("X", "NT") and is_phrase_label(tag)
