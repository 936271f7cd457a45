"""Holds a sentence as linked nodes whose order and words can be changed, and then reads it back."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.nodes import LinkedTree, Node
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

COPULAS = {"is", "are", "am", "be", "was", "were", "been", "'m", "'re", "'s"}


class Draft:
    """Keeps function tags and roles with their nodes. Edits need only keep `children` true."""

    def __init__(self, sentence: Sentence) -> None:
        assert sentence.tree is not None
        self.sentence, self.tree = sentence, LinkedTree(sentence.tree, sentence.words)
        self.root = self.tree.root
        self.functions = dict(zip(self.tree.phrases, sentence.tree.functions or (), strict=False))
        self.roles = [
            [(each.label, self.tree.cover(each.start, each.end)) for each in frame.arguments]
            for frame in sentence.frames or ()
        ]
        leaves = self.tree.leaves
        self.particles = defaultdict[Node, list[Node]](list)
        for frame in sentence.frames or ():
            self.particles[leaves[frame.predicate]] = [leaves[at] for at in frame.particles]

    def finish(self) -> Sentence | None:
        """Return the edited sentence, or None if the edits have torn an argument apart."""
        leaves = [node for node in self.root.walk() if node.word]
        places = {node: [k] for k, node in enumerate(leaves)}
        nodes = list(self.root.walk())[1:]
        for node in reversed(nodes):
            places.setdefault(node, [k for child in node.children for k in places[child]])
        phrases = [node for node in nodes if places[node] and not node.word]
        tree = Tree(
            tuple(leaf.label for leaf in leaves),
            tuple(Bracket(places[n][0], places[n][-1] + 1, n.label) for n in phrases),
            tuple(self.functions.get(node, ()) for node in phrases) if self.functions else None,
        )
        frames = []
        for frame, roles in zip(self.sentence.frames or (), self.roles, strict=True):
            predicate = self.tree.leaves[frame.predicate]
            if not (verb := places.get(predicate)):
                continue
            arguments = []
            for label, parts in roles:
                if words := sorted(k for p in parts for n in p.walk() for k in places.get(n, ())):
                    if len(set(words)) <= words[-1] - words[0]:
                        return None
                    arguments.append(Argument(words[0], words[-1] + 1, label))
            particles = [k for each in self.particles[predicate] for k in places.get(each, ())]
            taken = sorted([*(a[:2] for a in arguments), *((k, k + 1) for k in verb + particles)])
            if any(left[1] > right[0] for left, right in pairwise(taken)):
                return None
            frames.append(Frame(verb[0], frame.roleset, _in_order(arguments), tuple(particles)))
        frames.sort(key=lambda frame: frame.predicate)
        if not phrases or tree.brackets[0][:2] != (0, len(leaves)):
            return None
        spelt = tuple(leaf.word for leaf in leaves)
        return replace(self.sentence, words=spelt, tree=tree, frames=tuple(frames))


def _in_order(arguments: list[Argument]) -> tuple[Argument, ...]:
    """Sort arguments, and call the first piece of a split one by its plain label."""
    split = {each.label[2:] for each in arguments if each.label.startswith("C-")}
    seen: set[str] = set()
    ordered = []
    for each in sorted(arguments):
        label = each.label.removeprefix("C-")
        ordered.append(each._replace(label=f"C-{label}" if label in seen & split else label))
        seen.add(label)
    return tuple(ordered)


def is_verb(node: Node) -> bool:
    """Tell whether a node is a verb, a modal or the "to" of an infinitive."""
    return node.label.startswith("VB") or node.label in ("MD", "TO")
