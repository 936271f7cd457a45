"""Finds syntactic heads by the rules in Collins's thesis (1999), as Tregex does.

An auxiliary heads its VP and a preposition its PP. `phrases.heads` finds content heads instead.
"""

from ...structures.nodes import Node
from ..phrases.syntax import CONJUNCTIONS, PUNCTUATION
from ..readers.penn import split_label

# For each phrase, the side to search from and the labels of children, best first.
_RULES = {
    "ADJP": "left NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "right RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "right CC RB IN",
    "FRAG": "right",
    "LST": "right LS :",
    "NAC": "left NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "right IN TO VBG VBN RP FW",
    "PRT": "right RP",
    "QP": "left $ IN NNS NN JJ RB DT CD NCD QP JJR JJS",
    "ROOT": "left S SQ SINV SBAR FRAG",
    "RRC": "right VP NP ADVP ADJP PP",
    "S": "left TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "left WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "left SQ S SINV SBARQ FRAG",
    "SINV": "left VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "left VBZ VBD VBP VB MD VP SQ",
    "UCP": "right",
    "VP": "left TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP",
    "WHADJP": "left CC WRB JJ ADJP",
    "WHADVP": "right CC WRB",
    "WHNP": "left WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "right IN TO FW",
    "X": "right",
}
# In a noun phrase, each step takes the first child that has any of its labels.
_NOUN_STEPS = [
    ("right", "NN NNP NNPS NNS NML NX POS JJR"),
    ("left", "NP"),
    ("right", "$ ADJP PRN"),
    ("right", "CD"),
    ("right", "JJ JJS RB QP"),
]


def head_child(node: Node) -> list[Node]:
    """Return a list that holds the head among a node's children, and is empty for a word."""
    children = node.children
    if len(children) < 2:
        return children
    category = split_label(node.label)[0]
    if category in ("NP", "NML"):
        side, steps = "right", _NOUN_STEPS
    else:
        side, *labels = _RULES.get(category, "left").split()
        steps = [(side, label) for label in labels]
    for direction, wanted in steps:
        for child in children if direction == "left" else reversed(children):
            if split_label(child.label)[0] in wanted.split():
                return [_conjunct_before(child) or child]
    return [children[0 if side == "left" else -1]]


def _conjunct_before(node: Node) -> Node | None:
    """Return the conjunct on the other side of a conjunction: "Ann" for "Bob" in "Ann and Bob"."""
    sisters = node.before()
    if sisters and sisters[0].label in CONJUNCTIONS:
        return next((each for each in sisters[1:] if each.label not in PUNCTUATION), None)
    return None
