"""This module turns a sentence into an editable tree, with frames that follow its nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree


@dataclass(eq=False)
class DraftNode:
    """A draft node is a phrase or a tagged word. It has no position, so it can be moved freely."""

    label: str
    children: list["DraftNode"] = field(default_factory=list)
    word: str = ""

    def walk(self) -> Iterator["DraftNode"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["DraftNode"]:
        return [node for node in self.walk() if node.word]

    def child_labels(self) -> list[str]:
        return [child.label for child in self.children]


def leaf(tag: str, word: str) -> DraftNode:
    return DraftNode(tag, word=word)


Role = tuple[str, list[DraftNode]]


@dataclass(eq=False)
class DraftFrame:
    """A draft frame points at nodes instead of positions."""

    predicate: DraftNode
    roleset: str
    roles: list[Role] = field(default_factory=list)
    particles: list[DraftNode] = field(default_factory=list)

    def label_of(self, node: DraftNode) -> str | None:
        return next((label for label, nodes in self.roles if nodes == [node]), None)

    def core_labels(self) -> set[str]:
        return {label for label, _ in self.roles if not label.startswith("ARGM")}


@dataclass
class Draft:
    """A draft is a sentence being edited. A word that is removed takes its roles with it."""

    root: DraftNode
    frames: list[DraftFrame]

    @classmethod
    def of(cls, sentence: Sentence) -> "Draft":
        assert sentence.tree is not None and sentence.frames is not None
        leaves = [leaf(*pair) for pair in zip(sentence.tree.tags, sentence.words, strict=True)]
        # Each start's nodes, innermost first, with their ends.
        starting = [[(node, k + 1)] for k, node in enumerate(leaves)]

        def cover(start: int, end: int) -> list[DraftNode]:
            nodes = []
            while start < end:
                node, start = next(each for each in reversed(starting[start]) if each[1] <= end)
                nodes.append(node)
            return nodes

        for start, end, label in reversed(sentence.tree.brackets):
            starting[start].append((DraftNode(label, cover(start, end)), end))
        frames = [
            DraftFrame(
                leaves[frame.predicate],
                frame.roleset,
                [(each.label, cover(each.start, each.end)) for each in frame.arguments],
                [leaves[k] for k in frame.particles],
            )
            for frame in sentence.frames
        ]
        return cls(DraftNode("X", cover(0, len(leaves))), frames)

    def frame_on(self, word: DraftNode) -> DraftFrame | None:
        return next((frame for frame in self.frames if frame.predicate is word), None)

    def finish(self) -> Sentence | None:
        """Return the sentence, or None if edits have torn an argument apart or made two overlap."""
        leaves = self.root.leaves()
        position = {node: k for k, node in enumerate(leaves)}
        brackets = tuple(
            Bracket(position[words[0]], position[words[-1]] + 1, node.label)
            for node in self.root.walk()
            if not node.word and (words := node.leaves())
        )
        frames = []
        for frame in (frame for frame in self.frames if frame.predicate in position):
            arguments = []
            for label, nodes in frame.roles:
                places = [position[w] for node in nodes for w in node.leaves() if w in position]
                if places and places != list(range(places[0], places[-1] + 1)):
                    return None
                if places:
                    arguments.append(Argument(places[0], places[-1] + 1, label))
            predicate = position[frame.predicate]
            extents = sorted([(predicate, predicate + 1), *(each[:2] for each in arguments)])
            if any(left[1] > right[0] for left, right in pairwise(extents)):
                return None
            particles = tuple(position[node] for node in frame.particles if node in position)
            frames.append(Frame(predicate, frame.roleset, tuple(sorted(arguments)), particles))
        tree = Tree(tuple(node.label for node in leaves), brackets)
        frames.sort(key=lambda frame: frame.predicate)
        return Sentence(tuple(node.word for node in leaves), tree, tuple(frames))
