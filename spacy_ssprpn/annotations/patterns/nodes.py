"""A tree in the shape that `nltk.tgrep` walks and that the Stanford parser's patterns expect."""

from collections.abc import Sequence

from nltk import ParentedTree

from ...structures.trees import Tree
from ..phrases.syntax import Node, Syntax

# Collins's head rules: the side to search from, and the kinds of child, best first.
_HEAD_RULES = {
    "ADJP": "left NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "right RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "right CC RB IN",
    "FRAG": "right",
    "LST": "right LS :",
    "NAC": "left NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "right IN TO VBG VBN RP FW",
    "PRT": "right RP",
    "QP": "left $ IN NNS NN JJ CD PDT DT RB QP JJR JJS",
    "RRC": "right VP NP ADVP ADJP PP",
    "S": "left TO VP S FRAG SBAR ADJP UCP NP",
    "SBAR": "left WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "left SQ S SINV SBARQ FRAG",
    "SINV": "left VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "left VBZ VBD VBP VB MD VP SQ",
    "UCP": "right",
    "VP": "left TO VBD VBN MD VBZ VB VBG VBP VP ADJP JJP NN NNS JJ NP NNP",
    "WHADJP": "left WRB WHADVP RB JJ ADJP JJR",
    "WHADVP": "right WRB WHADVP",
    "WHNP": "left WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "right IN TO FW",
}
_NOUN_RULE = (
    ("right", "NN NNP NNPS NNS NML NX POS JJR"),
    ("left", "NP PRP"),
    ("right", "$ ADJP PRN FW"),
    ("right", "CD"),
    ("right", "JJ JJS RB QP DT WDT RBR ADVP"),
)
_ESCAPED = dict(zip("()[]{}", ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), strict=True))


class SearchNode(ParentedTree):
    """A word is a node too, so that it has a parent. `aliases` are other spellings of the label."""

    source: Node
    aliases: tuple[str, ...] = ()


def search_nodes(words: Sequence[str], tree: Tree) -> list[SearchNode]:
    """All nodes in pre-order, from `ROOT` down to the words."""
    syntax = Syntax(words, tree)
    functions = dict(zip(syntax.phrases, tree.functions or (), strict=False))
    nodes: list[SearchNode] = []
    pending: list[tuple[Node, SearchNode | None]] = [(syntax.root, None)]
    while pending:
        source, parent = pending.pop()
        nodes.append(node := _node(source.label, source, parent))
        if tags := functions.get(source):
            node.aliases = tuple(f"{source.label}-{tag}" for tag in (*tags, "-".join(tags)))
        if not source.children:
            word = words[source.start]
            nodes.append(_node(word, source, node))
            nodes[-1].aliases = (_ESCAPED[word],) if word in _ESCAPED else ()
        pending += [(child, node) for child in reversed(source.children)]
    return nodes


def _node(label: str, source: Node, parent: SearchNode | None) -> SearchNode:
    node = SearchNode(label, [])
    node.source = source
    if parent is not None:
        parent.append(node)
    return node


def head_child(node: SearchNode) -> SearchNode | None:
    """The syntactic head, as in Tregex: an auxiliary heads its VP, a preposition its PP."""
    if len(node) < 2:
        return node[0] if node else None
    if node.label() in ("NP", "NML", "NX"):
        steps = [(side, kinds.split()) for side, kinds in _NOUN_RULE]
        side = "right"
    else:
        side, *kinds = _HEAD_RULES.get(node.label(), "left").split()
        steps = [(side, [kind]) for kind in kinds]
    for direction, wanted in steps:
        for child in node if direction == "left" else reversed(node):
            if child.label() in wanted:
                return child
    return node[0 if side == "left" else -1]
