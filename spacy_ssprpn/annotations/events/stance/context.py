"""A predicate's stance, from how its clause hangs in the tree and the predicate it hangs from."""

from collections.abc import Sequence

from ....structures.frames import Frame
from ....structures.nodes import Node
from ...phrases.heads import COPULAS, head_of
from ...phrases.syntax import CLAUSES, CONJUNCTIONS, FINITE, NOMINALS, VERBS, Syntax, word_set
from ..predication import Predication, is_negated, predication_of
from . import moods
from .attitudes import Attitude, attitude, suspends
from .moods import Stance

# What opens a subordinate clause.
_HYPOTHESES = moods.CONDITIONS | word_set("whether lest as_if as_though even_if in_order for")
_GENERAL = word_set("when whenever until till once where wherever")
_TIMES = _GENERAL | word_set("before after as_soon with")
_BACKGROUND = word_set("because although though while whilst whereas since as even_though now_that")
_WH = frozenset({"WHNP", "WHADVP", "WHPP", "WHADJP"})
# Prepositions whose gerund happens if the main event does.
_ACCOMPANYING = word_set(
    "after by since despite while upon on before besides through when without instead rather with"
)
_DEFINITE = word_set("the this that these those its his her their our my your such")
_TRANSPARENT = frozenset({"ROOT", "PRN", "FRAG", "UCP", "X"})


class Stances:
    """Answers for any word of one sentence, and remembers them, since each builds on others."""

    def __init__(self, syntax: Syntax, frames: Sequence[Frame]) -> None:
        self._syntax = syntax
        self._frames = {frame.predicate: frame for frame in frames}
        self._predications: dict[Node, Predication] = {}
        self._stances: dict[Node, Stance] = {}

    def predication(self, word: Node) -> Predication:
        if word not in self._predications:
            self._predications[word] = predication_of(word)
        return self._predications[word]

    def of(self, word: Node) -> Stance:
        if word not in self._stances:
            self._stances[word] = Stance.ASSERTED  # ends the search if two words govern each other
            predication = self.predication(word)
            self._stances[word] = (
                self._of_clause(predication) if predication.is_clausal else self._of_noun(word)
            )
        return self._stances[word]

    def _of_clause(self, predication: Predication) -> Stance:
        """Climb past coordination to where the clause is attached."""
        syntax, node, at = self._syntax, predication.top, predication.word.start
        modifiers = list(predication.dependents)
        while parent := node.parent:
            if moods.is_question(syntax, node) or moods.is_condition(syntax, node):
                return Stance.OPEN
            if parent.label == "PRN" and predication.first_verb.label in FINITE:
                stance = Stance.ASSERTED
                break
            joins = parent.label in CLAUSES and not parent.child(("VP",))
            if not (joins or parent.label in _TRANSPARENT):
                stance = self._attached(predication, node, parent)
                break
            modifiers += node.before() if joins else []
            node = parent
        else:
            stance = self._of_main_clause(predication)
        return min([stance, *(moods.left_by(syntax, modifier, at) for modifier in modifiers)])

    def _of_main_clause(self, predication: Predication) -> Stance:
        if moods.is_imperative(predication):
            return Stance.OPEN
        # "Prices, he said, will rise."
        for node in predication.dependents:
            aside = node.child(CLAUSES) if node.label == "PRN" else node
            verb = aside and aside.label in CLAUSES and self._governor(aside)
            if verb and verb.label in FINITE and attitude(verb) is Attitude.REPORTS:
                return Stance.REPORTED
        return Stance.ASSERTED

    def _attached(self, predication: Predication, node: Node, parent: Node) -> Stance:
        if parent.label == "SBARQ":
            return Stance.OPEN
        if parent.label == "SBAR":
            return self._subordinate(predication, parent)
        if parent.label == "PP":
            return self._after_preposition(predication, parent)
        form = predication.first_verb.label
        governor = self._governor(parent)
        if form == "TO":
            is_governed = governor not in (None, predication.word) and parent.label not in CLAUSES
            return self._under(governor, True) if governor and is_governed else Stance.OPEN
        if parent.label in NOMINALS or governor is None or governor is predication.word:
            return Stance.ASSERTED
        is_complement = self._is_complement(node, governor)
        if form in ("VBG", "VBN") and not is_complement:
            return self._alongside(governor)
        if form in FINITE and predication.subject and attitude(governor) is None:
            # A quotation with an unlisted verb, or a main clause beside another.
            return Stance.REPORTED if is_complement else Stance.ASSERTED
        return self._under(governor)

    def _subordinate(self, predication: Predication, clause: Node) -> Stance:
        words = moods.opening(self._syntax, clause)
        is_infinitive = predication.first_verb.label == "TO"
        has_wh = clause.child(_WH) is not None
        while clause.parent and clause.parent.label == "SBAR":
            clause = clause.parent
        if not _HYPOTHESES.isdisjoint(words) or moods.follows_condition(self._syntax, clause):
            return Stance.OPEN
        if words[0] == "so":
            return Stance.OPEN if predication.modal or is_infinitive else Stance.ASSERTED
        parent = clause.parent or clause
        governor = self._governor(parent.parent or parent if parent.label == "PP" else parent)
        if governor is None or governor is predication.word:
            return Stance.OPEN if is_infinitive else Stance.ASSERTED
        if parent.label in NOMINALS or (parent.label == "ADVP" and not clause.child(("IN",))):
            is_relative = has_wh or words[0] != "that" or predication.subject is None
            if is_relative and not is_infinitive:
                return Stance.ASSERTED
        elif not _TIMES.isdisjoint(words):
            if words[0] == "before" and predication.modal:
                return Stance.OPEN
            is_past = predication.first_verb.label == "VBD" and not predication.modal
            if is_past:
                return Stance.ASSERTED
            # In the present, "when you pay" is a condition.
            is_general = words[0] in _GENERAL and predication.first_verb.label in ("VBP", "VBZ")
            return Stance.OPEN if is_general else self._alongside(governor)
        elif not _BACKGROUND.isdisjoint(words):
            return Stance.ASSERTED
        elif has_wh:
            is_open = is_infinitive or moods.asks(governor) or words[0].endswith("ever")
            return Stance.OPEN if is_open else Stance.ASSERTED
        return self._under(self._behind_copula(governor), is_infinitive)

    def _after_preposition(self, predication: Predication, phrase: Node) -> Stance:
        preposition = self._syntax.words[phrase.start]
        while phrase.parent and phrase.parent.label == "PP":
            phrase = phrase.parent
        governor = self._governor(phrase.parent or phrase)
        if governor is None or governor is predication.word or preposition == "from":
            return Stance.OPEN
        if preposition in ("after", "despite", "since") and self._alongside(governor):
            return Stance.ASSERTED
        is_plain = governor.label in VERBS and not suspends(governor)
        # "fined for speeding", but not "a tool for cutting"
        is_cause = preposition == "for" and governor.label in ("VBD", "VBN")
        is_charge = (governor.word, preposition) == ("charged", "with")
        if is_plain and not is_charge and (is_cause or preposition in _ACCOMPANYING):
            return self._alongside(governor)
        return self._under(governor)

    def _of_noun(self, word: Node) -> Stance:
        """A noun is as real as its clause, and a definite one is taken for granted."""
        earlier = word.before()
        modifiers = (self._syntax.leaves[sister.end - 1] for sister in earlier)
        if any(each.word == "any" or suspends(each) for each in modifiers):
            return Stance.OPEN
        governor = self._governor_of_noun(word)
        if governor is None:
            return Stance.ASSERTED
        if suspends(governor) and (governor.start < word.start or governor.label == "VBN"):
            return Stance.OPEN
        tags = self._syntax.tags
        if any(sister.word in _DEFINITE or tags[sister.end - 1] == "POS" for sister in earlier):
            return Stance.ASSERTED
        if self._is_negated(governor) and not self._is_negated(word):
            return Stance.OPEN
        return self._alongside(governor)

    def _governor_of_noun(self, word: Node) -> Node | None:
        """The nearest verb above, or a noun that suspends this one: "plans for a merger"."""
        for node in word.ancestors():
            governor = self._governor(node)
            if governor is None or governor is word:
                continue
            is_before = governor.start < word.start and not node.child(CONJUNCTIONS)
            if node.label == "VP" or node.label in CLAUSES or (is_before and suspends(governor)):
                return governor
        return None

    def _under(self, governor: Node, to_infinitive: bool = False) -> Stance:
        kind = attitude(governor, to_infinitive)
        if kind is Attitude.PRESUPPOSES:
            return Stance.ASSERTED
        if kind in (None, Attitude.SUSPENDS):
            return Stance.OPEN
        if self._is_negated(governor) != (kind is Attitude.EXCLUDES):
            return Stance.OPEN
        stance = self._alongside(governor)
        return min(stance, Stance.REPORTED) if kind is Attitude.REPORTS else stance

    def _alongside(self, governor: Node) -> Stance:
        """The stance of what happens whenever the governor's event does."""
        return Stance.OPEN if self.predication(governor).modal else self.of(governor)

    def _is_negated(self, word: Node) -> bool:
        return is_negated(self._syntax, self.predication(word))

    def _is_complement(self, clause: Node, governor: Node) -> bool:
        frame = self._frames.get(governor.start)
        if frame is None:
            return clause.start == governor.end
        cores = (argument for argument in frame.arguments if "ARGM" not in argument.label)
        return any(core.start <= clause.start < core.end for core in cores)

    def _behind_copula(self, governor: Node) -> Node:
        """The adjective of "it is likely that", or the noun of "the fear is that"."""
        if governor.word not in COPULAS or governor.parent is None:
            return governor
        complement = governor.parent.child(("ADJP", "NP"))
        phrase = complement or self.predication(governor).subject
        word = self._syntax.leaves[head_of(self._syntax, phrase or governor)]
        return word if complement or attitude(word) else governor

    def _governor(self, node: Node) -> Node | None:
        """The main verb of a clause or VP, or the head of another phrase."""
        while node.label == "VP" or node.label in CLAUSES:
            inner = node.child(("VP",)) or node.child(VERBS)
            if inner is None:
                return None
            node = inner
        if node.label in _TRANSPARENT or node.label == "SBAR":
            return None
        return self._syntax.leaves[head_of(self._syntax, node)]
