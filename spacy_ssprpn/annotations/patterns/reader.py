"""Reads the text of a Tregex pattern, and builds the matcher for it.

pattern      expression ("|" expression)*
expression   node relations?
node         "(" expression ")"  or  description
description  "!"? "@"? (labels ("#1%x")*  or  "~name"  or  "=name") "=name"?
relations    conjunction ("|" conjunction)*
conjunction  relation ("&"? relation)*
relation     ("!" or "?")? ("[" relations "]"  or  "(" relations ")"  or  operator node
             or  ":" expression  or  "<..." "{" expression (";" expression)* "}")
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import regex

from ...structures.nodes import Node
from . import matchers
from .matchers import LabelTest, Matcher, absent, all_of, any_of
from .relations import Relation, chain, find_relation
from .scanner import Scanner

_MAX_DEPTH = 50

_OPERATOR = r"==|<=|:|\$(\+\+?|--?|\.\.?|,,?)?|[<>]+(-?\d+|[-,:#`])?|\.+|,+"
_RELATION = rf"[!?\[(\s]*({_OPERATOR})|[!?\s]*\["
_REGEX = r"/((?:\\.|[^/\\])*)/"
_QUOTED = r'"((?:\\.|[^"\\])*)"'
# "PRP$" and "WP$" are tags, though "$" is otherwise an operator.
_LITERAL = r"""(?:PRP|WP)\$(?![-+.,\w])|[^\s()\[\]{}|&!?@=<>$.,:;/"#%~]+"""
_NAME = r"\w[\w-]*"
_BAR = r"\|\|?"
# A bar parts two labels, unless a relation or a whole pattern follows it.
_BAR_OF_LABELS = rf"\|(?![|(!]|\s*[(!]|{_RELATION})"
_BAR_OF_PATTERNS = rf"(?<=\s)\|\s+@?(?>{_REGEX}|{_QUOTED}|{_LITERAL})(={_NAME})?\s*(?={_RELATION})"


@dataclass
class Description:
    """Keeps what a pattern says of one node, so that its labels can be checked.

    `operators` lead from the node to others. `parent` is the description whose `operator` leads
    to this one.
    """

    operator: str = ""
    parent: "Description | None" = None
    literals: list[str] = field(default_factory=list)
    expressions: list[regex.Pattern[str]] = field(default_factory=list)
    operators: list[str] = field(default_factory=list)


class _Use(NamedTuple):
    """Lists the names in a relation's target, and those of them that are used after its `end`."""

    names: set[str]
    end: int
    needed_later: set[str]


class PatternReader:
    """Parses a pattern into its `matcher` and the `descriptions` of its nodes, or refuses it."""

    def __init__(self, text: str) -> None:
        self.descriptions: list[Description] = []
        self._scanner = scanner = Scanner(text)
        self._depth = self._negations = 0
        self._named: set[str] = set()  # the names that may be referred to at this place
        self._mentions: list[str] = []  # each name and variable, whenever it occurs
        self._uses: list[_Use] = []
        self.matcher = self._alternatives(lambda: self._expression(Description()), _BAR)
        scanner.expect(r"\Z", "a relation, such as < or $+")
        for use in self._uses:
            use.needed_later.update(use.names.intersection(self._mentions[use.end :]))

    def _alternatives(self, read: Callable[[], Matcher], bar: str) -> Matcher:
        """Read alternatives. Each may give the same names, and cannot refer to another's."""
        before, after, options = self._named, set[str](), list[Matcher]()
        while not options or self._scanner.take(bar):
            self._named = set(before)
            options.append(read())
            after |= self._named
        self._named = after
        return any_of(options)

    def _expression(self, node: Description) -> Matcher:
        matcher = self._node(node)
        if self._scanner.sees(_RELATION):
            return all_of([matcher, self._relations(node)])
        return matcher

    def _node(self, node: Description) -> Matcher:
        if not self._scanner.take(r"\("):
            return self._description(node)
        with self._nested(")"):
            return self._expression(node)

    def _relations(self, node: Description) -> Matcher:
        return self._alternatives(lambda: self._conjunction(node), f"{_BAR}(?={_RELATION})")

    def _conjunction(self, node: Description) -> Matcher:
        parts = [self._modified_relation(node)]
        while self._scanner.take("&") or self._scanner.sees(_RELATION):
            parts.append(self._modified_relation(node))
        return all_of(parts)

    def _modified_relation(self, node: Description) -> Matcher:
        if self._scanner.sees(r"[!?]\s*[!?]"):
            self._scanner.fail("A relation takes only one of ! and ?")
        if self._scanner.take(r"\?"):
            return matchers.optionally(self._relation(node))
        if not self._scanner.take("!"):
            return self._relation(node)
        self._negations += 1
        matcher = absent(self._relation(node))
        self._negations -= 1
        return matcher

    def _relation(self, node: Description) -> Matcher:
        scanner = self._scanner
        if opening := scanner.take(r"[\[(]"):
            with self._nested("]" if opening[0] == "[" else ")"):
                return self._relations(node)
        if scanner.take(r"<\.\.\."):
            return self._children(node)
        if through := scanner.take(r"([<>.,])\+"):
            step = chain(_relation(through[1]), self._passable())
            return self._target(node, f"{through[1]}+", step, self._node)
        operator = scanner.expect(_OPERATOR, "a relation, such as < or $+")
        relation = find_relation(operator[0]) or scanner.fail("Unknown relation", operator.start())
        if operator[0] != ":":
            return self._target(node, operator[0], relation, self._node)
        with self._nested():
            return self._target(node, ":", relation, self._expression)

    def _children(self, node: Description) -> Matcher:
        """Read the list after `<...`, which describes all of a node's children in order."""
        self._scanner.expect(r"\{", "{ and a list of children")
        parts: list[Matcher] = []
        with self._nested("}"):
            while not parts or self._scanner.take(";"):
                operator = f"<{len(parts) + 1}"
                parts.append(self._target(node, operator, _relation(operator), self._expression))
        count = len(parts)
        return all_of([lambda _, at, bindings: [bindings] * (len(at.children) == count), *parts])

    def _passable(self) -> Callable[..., bool]:
        """Read the description in `<+(VP)`, which the nodes along a chain have to fit."""
        opening = self._scanner.expect(r"[(\[]|(?=!?\s*/)", "a label in brackets, as in <+(VP)")
        with self._nested({"(": ")", "[": "]"}.get(opening[0], "")):
            negated, basic = self._scanner.take("!"), self._scanner.take("@")
            tests = self._labels(Description(operators=["<"]), bool(basic))
        return lambda tree, node: any(test(tree, node) for test in tests) != bool(negated)

    def _target(
        self,
        source: Description,
        operator: str,
        relation: Relation,
        read: Callable[[Description], Matcher],
    ) -> Matcher:
        """Read the node after an operator, and return the matcher for that relation to it."""
        source.operators.append(operator)
        start = len(self._mentions)
        target = read(Description(operator, source))
        self._uses.append(use := _Use(set(self._mentions[start:]), len(self._mentions), set()))
        return matchers.related_to(relation, target, use.names, use.needed_later)

    def _description(self, node: Description) -> Matcher:
        scanner = self._scanner
        negated, basic = scanner.take("!"), scanner.take("@")
        if is_reference := scanner.take("="):
            matcher = matchers.like_named(self._earlier_name(), id)
        elif scanner.take("~"):
            key: Callable[[Node], str] = matchers.category_of if basic else attrgetter("label")
            matcher = matchers.like_named(self._earlier_name(), key)
        else:
            matcher = matchers.labelled(self._labels(node, bool(basic)), [*self._groups(node)])
        matcher = absent(matcher) if negated else matcher
        if not is_reference and scanner.take("=(?!=)"):
            return matchers.named(self._new_name(), matcher)
        return matcher

    def _labels(self, node: Description, basic: bool) -> list[LabelTest]:
        self.descriptions.append(node)
        tests = [self._label(node, basic)]
        may_end_pattern = node.parent and not self._depth
        while not (may_end_pattern and self._scanner.sees(_BAR_OF_PATTERNS)):
            if not self._scanner.take(_BAR_OF_LABELS):
                break
            tests.append(self._label(node, bool(self._scanner.take("@")) or basic))
        return tests

    def _label(self, node: Description, basic: bool) -> LabelTest:
        scanner = self._scanner
        if found := scanner.take(_REGEX):
            try:
                # Only this mode knows Java's intersections, as in [a-z&&[^aeiou]].
                mode = regex.VERSION1 if "&&[" in found[1] else 0
                node.expressions.append(regex.compile(found[1], mode))
            except regex.error as error:
                at = found.start(1) + (error.pos or 0)
                scanner.fail(f"Bad regular expression ({error.msg})", at)
            return matchers.label_contains(node.expressions[-1], basic)
        if found := scanner.take(_QUOTED):
            return matchers.label_is(re.sub(r"\\(.)", r"\1", found[1]), basic)
        if scanner.sees('["/]'):
            scanner.fail(f"This {scanner.text[scanner.at]} is never closed")
        found = scanner.expect(_LITERAL, 'a label, a word, a /regex/ or "quoted text"')
        label, following = found[0], scanner.text[found.end() : found.end() + 2]
        if label == "__":
            return matchers.any_label
        if label == "_ROOT_":
            return lambda tree, at: (at.label,) if at is tree.root else None
        if re.fullmatch(r"\^.*|[^*]+\*|\*|_", label):
            scanner.fail(
                "A label has no wildcards; write __, or a regex such as /^NN/", found.start()
            )
        if re.fullmatch(r"\d[.,:]\d|[a-z]\.[a-z]", label[-1] + following):
            scanner.fail('Put a word with punctuation in quotes, as in "3.50"', found.start())
        node.literals.append(label)
        return matchers.label_is(label, basic)

    def _groups(self, node: Description) -> Iterator[tuple[int, str]]:
        """Read each `#1%x`, which ties a group of a regular expression to a variable."""
        while self._scanner.take("#"):
            found = self._scanner.expect(rf"([0-9]{{1,9}})\s*%\s*({_NAME})", "a group, as in #1%x")
            if any(0 < each.groups < int(found[1]) for each in node.expressions):
                self._scanner.fail("The regular expression has no such group", found.start())
            self._mentions.append(f"%{found[2]}")
            yield int(found[1]), f"%{found[2]}"

    def _earlier_name(self) -> str:
        found = self._scanner.expect(_NAME, "a name")
        if found[0] not in self._named:
            self._scanner.fail("No earlier node has this name", found.start())
        self._mentions.append(found[0])
        return found[0]

    def _new_name(self) -> str:
        found = self._scanner.expect(_NAME, "a name")
        if self._negations:
            self._scanner.fail("A node under a negated relation cannot be named", found.start())
        if found[0] in self._named:
            self._scanner.fail("An earlier node has this name", found.start())
        self._named.add(found[0])
        self._mentions.append(found[0])
        return found[0]

    @contextmanager
    def _nested(self, closing: str = "") -> Iterator[None]:
        """Count one level of nesting while the block reads, and then take the closing bracket."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            self._scanner.fail(f"Brackets may nest at most {_MAX_DEPTH} deep")
        yield
        self._scanner.expect(re.escape(closing), f"{closing} or a relation")
        self._depth -= 1


def _relation(operator: str) -> Relation:
    relation = find_relation(operator)
    assert relation is not None
    return relation
