"""Reading a Tregex pattern."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NoReturn

from ...errors import AnnotationError, PatternError
from ...structures.trees import Bracket, Tree
from ..phrases.syntax import has_labels
from .matchers import Matcher, absent, all_of, any_of, optionally, related_to, tested
from .nodes import search_nodes
from .relations import NodeTest, Relation, chain, relation, whole_tree

_LONGEST_PATTERN = 5_000
_DEEPEST_PATTERN = 50
_CHAIN = re.compile(r"([<>.,])\+\(")
_OPERATOR = re.compile(r"==|<=|\$(\+\+?|--?|\.\.?|,,?)?|[<>]+(-?\d+|[-,:#`'])?|\.+|,+")
_REGEX = re.compile(r"/((?:\\.|[^/\\])*)/")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"')
# "PRP$" and "WP$" are tags, though "$" is otherwise an operator.
_LITERAL = re.compile(r"""(PRP|WP)\$(?![-+.,\w])|[^\s()\[\]|&!?@=<>$.,:;/"#%~]+""")
_BARS = re.compile(r"\|\|?")
_NAME = re.compile(r"\w+")
_PENN_LABELS = """S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC
    UCP VP WHADJP WHADVP WHNP WHPP CC CD DT EX FW IN JJ JJR JJS MD NN NNS NNP NNPS PDT POS PRP PRP$
    RB RBR RBS RP TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB""".split()  # noqa: SIM905


class Pattern:
    """A recursive-descent reader that builds the matcher as it goes."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self._depth = text, 0, 0
        self._names: set[str] = set()
        self._needs_labels = False
        if len(text) > _LONGEST_PATTERN:
            raise PatternError(f"A pattern may have at most {_LONGEST_PATTERN:,} characters.")
        self._matcher = self._alternatives()
        if self._rest():
            self._fail("Expected a relation, such as < or $+")

    def matches(self, words: Sequence[str], tree: Tree) -> list[Bracket]:
        """Each node at which the pattern's first node matches, once, in pre-order."""
        if self._needs_labels and not has_labels(tree):
            raise AnnotationError(
                f"The pattern {self._text!r} needs labels, and this tree has only X: its parser "
                "learned from raw text. Use a parser that learned from a treebank."
            )
        return [
            Bracket(node.source.start, node.source.end, node.label() if node else "")
            for node in search_nodes(words, tree)
            if next(self._matcher(node, {}), None) is not None
        ]

    def _alternatives(self) -> Matcher:
        options = [self._sections()]
        while self._read(_BARS):
            options.append(self._sections())
        return any_of(options)

    def _sections(self) -> Matcher:
        """After a colon comes a pattern that must match somewhere in the same tree."""
        parts = [self._expression()]
        while self._take(":"):
            parts.append(related_to(whole_tree, self._expression()))
        return all_of(parts)

    def _expression(self) -> Matcher:
        node = self._node()
        return all_of([node, self._disjunction()]) if self._relation_follows() else node

    def _disjunction(self) -> Matcher:
        options = [self._conjunction()]
        while self._rest().startswith("|") and self._relation_follows(skip="| "):
            self._read(_BARS)
            options.append(self._conjunction())
        return any_of(options)

    def _conjunction(self) -> Matcher:
        parts = [self._relation()]
        while self._take("&") or self._relation_follows():
            parts.append(self._relation())
        return all_of(parts)

    def _relation(self) -> Matcher:
        negated, optional = self._take("!"), self._take("?")
        if self._take("["):
            matcher = self._nested(self._disjunction, "]")
        else:
            related = self._operator()
            matcher = related_to(related, self._node())
        return absent(matcher) if negated else optionally(matcher) if optional else matcher

    def _operator(self) -> Relation:
        start = len(self._text) - len(self._rest())
        through = self._read(_CHAIN)
        found = through or self._read(_OPERATOR)
        related = found and relation(found[1] if through else found[0])
        if not (found and related):
            self._at = start
            self._fail("Unknown relation" if found else "Expected a relation, such as < or $+")
        self._needs_labels |= "#" in found[0]
        if through:
            related = chain(related, self._description())
            self._expect(")")
        return related

    def _node(self) -> Matcher:
        if self._take("("):
            return self._nested(self._alternatives, ")")
        if self._take("="):
            name = self._name(known=True)
            return tested(lambda node, names: names.get(name) is node)
        if self._take("~"):
            name = self._name(known=True)
            return tested(lambda node, names: name in names and names[name].label() == node.label())
        passes = self._description()
        if self._text.startswith("=", self._at) and not self._text.startswith("==", self._at):
            self._at += 1
            name = self._name(known=False)
            return lambda node, names: iter([{**names, name: node}] if passes(node) else [])
        return tested(lambda node, _: passes(node))

    def _description(self) -> NodeTest:
        negated = self._take("!")
        tests = [self._label()]
        # Tregex's "NP|VP" has no spaces. With them, the bar parts relations or whole patterns.
        while self._text.startswith("|", self._at) and not self._relation_follows(skip="| "):
            if self._text.startswith(("||", "|("), self._at):
                break
            self._at += 1
            tests.append(self._label())
        return lambda node: any(test(node) for test in tests) != negated

    def _label(self) -> NodeTest:
        self._take("@")  # "@NP" ignores function tags, as every plain label does here
        if found := self._read(_REGEX):
            return self._regex_test(found)
        if found := self._read(_QUOTED):
            label = re.sub(r"\\(.)", r"\1", found[1])
        elif found := self._read(_LITERAL):
            label = found[0]
            if label in ("__", "*"):
                return lambda node: True
        elif self._rest().startswith(("/", '"')):
            self._fail(f"This {self._rest()[0]} is never closed")
        else:
            self._fail('Expected a label, a word, a /regex/ or "quoted text"')
        self._needs_labels |= label.partition("-")[0] in _PENN_LABELS
        return lambda node: node.label() == label or label in node.aliases

    def _regex_test(self, found: re.Match[str]) -> NodeTest:
        try:
            search = re.compile(found[1]).search
        except re.error as error:
            self._at = found.start(1) + (error.pos or 0)
            self._fail(f"Bad regular expression ({error.msg})")
        self._needs_labels |= any(map(search, _PENN_LABELS)) and not search("X")
        # Otherwise /S/ would find NP-SBJ.
        if "-" in found[1]:
            return lambda node: any(map(search, (node.label(), *node.aliases)))
        return lambda node: search(node.label()) is not None

    def _name(self, known: bool) -> str:
        found = self._read(_NAME)
        if not found:
            self._fail("Expected a name")
        if known and found[0] not in self._names:
            self._at = found.start()
            self._fail("No earlier node has this name")
        self._names.add(found[0])
        return found[0]

    def _nested(self, read: Callable[[], Matcher], closing: str) -> Matcher:
        self._depth += 1
        if self._depth > _DEEPEST_PATTERN:
            self._fail(f"Brackets may nest at most {_DEEPEST_PATTERN} deep")
        matcher = read()
        self._expect(closing)
        self._depth -= 1
        return matcher

    def _relation_follows(self, skip: str = "") -> bool:
        rest = self._rest().lstrip(skip).lstrip().lstrip("!? ")
        return rest.startswith("[") or _OPERATOR.match(rest) is not None

    def _rest(self) -> str:
        """What is left to read, from the next character that is not white space."""
        return self._text[self._at :].lstrip()

    def _read(self, token: re.Pattern[str]) -> re.Match[str] | None:
        found = token.match(self._text, len(self._text) - len(self._rest()))
        self._at = found.end() if found else self._at
        return found

    def _take(self, symbol: str) -> bool:
        return self._read(re.compile(re.escape(symbol))) is not None

    def _expect(self, symbol: str) -> None:
        if not self._take(symbol):
            self._fail(f"Expected {symbol} or a relation")

    def _fail(self, problem: str) -> NoReturn:
        at = len(self._text) - len(self._rest())
        line = re.sub(r"\s", " ", self._text)
        raise PatternError(
            f"{problem} at character {at + 1} of the pattern:\n  {line}\n  {'':{at}}^"
        )


@lru_cache(maxsize=256)
def compile_pattern(text: str) -> Pattern:
    return Pattern(text)
