"""These rules find content heads as Universal Dependencies does, such as the noun of a PP."""

from collections.abc import Sequence

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.words import is_common_noun
from .syntax import CONJUNCTIONS, NOMINALS, PUNCTUATION, VERBS, Syntax, word_set

COPULAS = word_set("be am is are was were been being 'm 're 's ai")
_PREDICATIVE = ("NP", "ADJP", "PP", "UCP", "ADVP")
_CLAUSE = ("VP", "S SQ SINV SBARQ", "ADJP", "VB VBD VBG VBN VBP VBZ", "NP", "PP SBAR FRAG")
# For each label, the kinds of child that can head it, best first. The first of a kind wins.
_HEADS = {
    label: [frozenset(kind.split()) for kind in kinds]
    for labels, kinds in {
        "S SINV SQ RRC": _CLAUSE,
        "SBAR SBARQ": ("S SQ SINV SBAR SBARQ FRAG",),
        "PP WHPP": ("NP WHNP NML S SBAR", "PP", "ADJP ADVP WHADVP UCP QP", "NN NNS NNP CD"),
        "ADJP WHADJP": ("ADJP", "JJ JJR JJS", "VBN VBG VBD", "NN NNS QP", "RB RBR"),
        "ADVP WHADVP": ("ADVP", "RB RBR RBS WRB", "JJ JJR IN"),
        "QP": ("$", "CD"),
    }.items()
    for label in labels.split()
}
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "PRP", "ADD", "FW", "GW"})
_NAMES = frozenset({"NNP", "NNPS"})
_MARKERS = frozenset({"IN", "TO", "POS"})
_TITLES = word_set("mr mr. mrs mrs. ms ms. dr dr. prof prof. sir president senator sen. gov. gen.")
_IN_PLACE_NAMES = word_set("new north south east west great greater lake mount st.")
_CLOCK = word_set("am pm a.m. p.m.")
_MONTHS = word_set("jan feb mar apr may jun jul aug sep oct nov dec")
LEGAL_FORMS = word_set("inc inc. ltd ltd. llc l.l.c. plc jr jr. sr sr.")


def head_of(syntax: Syntax, node: Node) -> int:
    """Return the position of a phrase's head word."""
    while node.children:
        node = _head_child(syntax, node.label, node.children)
    return node.start


def head_of_words(syntax: Syntax, start: int, end: int) -> int:
    """Return the head of any run of words, which need not be a constituent."""
    nodes = syntax.cover(*content_of(syntax, start, end))
    above = next(node for node in nodes[0].ancestors() if node.end >= nodes[-1].end)
    return head_of(syntax, _head_child(syntax, above.label, nodes))


def content_of(syntax: Syntax, start: int, end: int) -> Extent:
    """Return the words without their preposition or possessive "'s"."""
    first, last = syntax.trimmed(start, end)
    nodes = syntax.cover(first, last)
    while len(nodes) == 1 and nodes[0].label in ("PP", "WHPP"):
        nodes = nodes[0].children
        if any(node.label in CONJUNCTIONS for node in nodes):
            break
        markers = [k for k, node in enumerate(nodes[:-1]) if node.label in ("IN", "TO", "VBG")]
        nodes = nodes[markers[-1] + 1 :] if markers else nodes
    # An argument need not be a phrase of the tree.
    if len(nodes) > 1 and nodes[0].label in ("IN", "TO"):
        nodes = nodes[1:]
    first = nodes[0].start
    if last - first > 1 and syntax.tags[last - 1] == "POS":
        last -= 1
    return syntax.trimmed(first, last)


def _head_child(syntax: Syntax, label: str, children: Sequence[Node]) -> Node:
    content = [child for child in children if child.label not in PUNCTUATION] or children
    if len(content) == 1:
        return content[0]
    if label in NOMINALS:
        return _nominal_head(syntax, children, content)
    if label == "VP":
        return _verbal_head(content)
    for kind in _HEADS.get(label, ()):
        for child in content:
            if child.label in kind:
                return child
    return next((child for child in content if child.label not in CONJUNCTIONS), content[0])


def _verbal_head(children: Sequence[Node]) -> Node:
    verb = next((child for child in children if child.label in VERBS), None)
    inner = next((child for child in children if child.label == "VP"), None)
    if verb is None or (inner and not any(c.label in CONJUNCTIONS for c in verb.after()[:2])):
        return inner or children[0]
    if verb.word in COPULAS and not _is_existential(verb):
        for label in _PREDICATIVE[:2], _PREDICATIVE[2:]:
            for child in children:
                if child.label in label and child.start > verb.start:
                    return child
    # The last part of "re-elected" is the verb.
    while (rest := verb.after())[1:] and rest[0].label == "HYPH" and rest[1].label in VERBS:
        verb = rest[1]
    return verb if verb in children else children[0]


def _is_existential(verb: Node) -> bool:
    clause = next((node for node in verb.ancestors() if node.label != "VP"), verb)
    return any(child.child(("EX",)) for child in clause.children)


def _nominal_head(syntax: Syntax, children: Sequence[Node], content: Sequence[Node]) -> Node:
    content = [child for child in content if child.label not in _MARKERS] or content
    first = next((child for child in content if child.label not in CONJUNCTIONS), content[0])
    if first.label in ("NP", "WHNP") and syntax.tags[first.end - 1] != "POS":
        return first
    # Only the first conjunct counts, and only what precedes the phrases that follow the noun.
    words: list[Node] = []
    for child in children:
        ends = child.label in (",", "CC", "CONJP", "PP", "SBAR", "VP", "S", "-LRB-", "PRN", ":")
        if ends and words and words[-1].label in _NOUNS | {"NML"}:
            break
        if child in content:
            words.append(child)
    if money := [child for child in words if child.label == "$"]:
        return money[0]
    nouns = [child for child in words if child.label in _NOUNS]
    if not nouns:
        kinds = ("NML", "NX", "NP"), ("QP", "CD"), ("JJ", "JJR", "JJS", "ADJP", "VBG", "VBN")
        found = ([child for child in words if child.label in kind] for kind in kinds)
        return next(filter(None, found), words)[-1]
    if len(words) > 1 and (number := _day_or_hour(words, nouns[-1])):
        return number
    return _name_head(nouns) if nouns[-1].label in _NAMES else nouns[-1]


def _day_or_hour(words: Sequence[Node], noun: Node) -> Node | None:
    """Return the number that heads "3 May" or "9 pm". "May 2020" has none."""
    numbers = [word for word in words if word.label == "CD"]
    if noun.word in _CLOCK:
        return numbers[0] if numbers else None
    is_month = noun.label == "NNP" and noun.word[:3] in _MONTHS
    return next((day for day in numbers if is_month and len(day.word.rstrip("stndrh")) < 3), None)


def _name_head(nouns: Sequence[Node]) -> Node:
    """Return the first word of a person's name, and the last of one like "Supreme Court"."""
    name = [nouns[-1]]
    for noun in reversed(nouns[:-1]):
        if noun.label in _NAMES and noun.end == name[0].start:
            name.insert(0, noun)
    while len(name) > 1 and name[-1].word in LEGAL_FORMS:
        name.pop()
    if len(name) == 1:
        return name[0]
    if name[0].word in _TITLES:
        return name[1]
    is_compound = name[0].word in _IN_PLACE_NAMES or is_common_noun(name[-1].word)
    return name[-1] if is_compound else name[0]
