"""These rules find a predicate's stance: the doubts that its sentence casts on it, and why.

The stance follows from how a clause hangs in the tree, and from the predicate that it hangs from.
It covers a predicate together with its own negation and modal, so "she did not sign" and "she may
sign" have no doubts, and "if she signs" is open.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...structures.frames import Frame
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.heads import COPULAS, content_of, head_of
from ..phrases.syntax import CLAUSES, CONJUNCTIONS, FINITE, NOMINALS, VERBS, Syntax, word_set
from .attitudes import Attitude, attitude, suspends
from .conditions import asks, follows_condition, is_condition, loose_condition
from .moods import asks_for_reason, is_imperative, is_question
from .negation import NEGATIVE_WORDS, is_negated, is_negative_phrase
from .predication import Predication, Predications
from .words import lemma

# The doubts are bits of a plain integer, which is many times faster than an enum.Flag.
OPEN = 1  # it is asked, ordered, supposed, wanted or denied
REPORTED = 2  # it is somebody's claim
CONDITIONAL = 4  # it depends on a condition
UNLIKELY = 8  # the rules guess that it is not so, and the model may overrule them
LIKELY = 16  # the rules guess that it is so, and the model may overrule them
GENERIC = 32  # it is taken for granted, but may only describe what a rule is about

# What opens a subordinate clause.
_HYPOTHESES = word_set("if unless whether lest as_if as_though in_order for")
_GENERAL = word_set("when whenever until till once where wherever")
_TIMES = _GENERAL | word_set("before after as_soon with")
_BACKGROUND = word_set("because although though while whilst whereas since as even_though now_that")
_WH = frozenset({"WHNP", "WHADVP", "WHPP", "WHADJP"})
# Prepositions whose gerund happens if the main event does.
_ACCOMPANYING = word_set(
    "after by since despite while upon on before besides through when without instead rather with"
)
_HEARSAY = word_set("allegedly reportedly supposedly purportedly apparently")
_HEDGES = word_set("perhaps maybe possibly probably hopefully almost nearly either")
# "According to" these, a thing is done and not said.
_STANDARDS = word_set(
    """schedule plan rule law custom instruction specification procedure protocol need size age
    type term order wish taste standard method principle recipe guideline regulation criterion"""
)
_DEFINITE = word_set("the this that these those its his her their our my your such")
_DEFINING = ("means", "refers")
_TRANSPARENT = frozenset({"ROOT", "PRN", "FRAG", "UCP", "X"})


class Stance(NamedTuple):
    """A stance holds the doubts about a predicate, who claims it, and on what condition.

    `governor` is the word that the stance was taken over from.
    """

    doubts: int = 0
    source: Extent | None = None
    condition: Extent | None = None
    governor: Node | None = None

    def plus(self, doubts: int) -> "Stance":
        """Return the stance with more doubts."""
        return Stance(self.doubts | doubts, self.source, self.condition, self.governor)


_ASSERTED, _OPEN, _GENERIC = Stance(), Stance(OPEN), Stance(GENERIC)


class Stances:
    """This finds the stance of any word of a sentence, and remembers it for the words below."""

    def __init__(self, syntax: Syntax, frames: Sequence[Frame]) -> None:
        self.predications = Predications(syntax)
        self.frames = {frame.predicate: frame for frame in frames}
        self._syntax = syntax
        self._stances: dict[Node, Stance] = {}
        self._has_negation = not NEGATIVE_WORDS.isdisjoint(syntax.words)

    def of(self, word: Node) -> Stance:
        """Return the stance of a verb, noun or adjective."""
        if word not in self._stances:
            self._stances[word] = _ASSERTED  # ends the search if two words govern each other
            predication = self.predications[word]
            self._stances[word] = (
                self._of_clause(predication) if predication.is_clausal else self._of_noun(word)
            )
        return self._stances[word]

    def is_negated(self, word: Node) -> bool:
        """Tell whether a negative word applies to this one."""
        return self._has_negation and is_negated(self._syntax, self.predications[word])

    def speaker(self, word: Node) -> Extent | None:
        """Return the words that name who speaks or thinks in a verb or noun of reporting."""
        frame, predication = self.frames.get(word.start), self.predications[word]
        for start, end, label, _ in frame.arguments if frame else ():
            if label == "ARG0":
                return content_of(self._syntax, start, end)
        is_active = word.label in VERBS and word.label != "VBN"
        return predication.subject.extent if predication.subject and is_active else None

    def _of_clause(self, predication: Predication) -> Stance:
        """Climb past coordination to where the clause is attached, and apply its modifiers."""
        syntax, node = self._syntax, predication.top
        modifiers, is_alternative = predication.dependents, predication.is_alternative
        while parent := node.parent:
            if is_condition(syntax, node) or is_question(syntax, node, predication):
                return Stance(UNLIKELY) if asks_for_reason(syntax, node, predication) else _OPEN
            if parent.label == "PRN" and predication.first_verb.label in FINITE:
                stance = _ASSERTED
                break
            joins = parent.label in CLAUSES and not parent.child(("VP",))
            if not (joins or parent.label in _TRANSPARENT):
                stance = self._attached(predication, node, parent)
                break
            if joins:
                modifiers = [*modifiers, *node.before()]
                is_alternative |= any(each.word == "or" for each in parent.children[1:-1])
            node = parent
        else:
            stance = self._of_main_clause(predication)
        if is_alternative and not (predication.modal or self.is_negated(predication.word)):
            stance = stance.plus(OPEN)
        for modifier in modifiers:
            stance = self._modified(stance, modifier, predication)
        return stance

    def _modified(self, stance: Stance, modifier: Node, predication: Predication) -> Stance:
        """Apply a dependent that is a condition, a hedge, hearsay, or an aside like "he said"."""
        syntax, first = self._syntax, self._syntax.words[modifier.start]
        if modifier.label == "NP" or modifier.label == "VP":
            return stance
        if first in _HEARSAY:
            return stance.plus(REPORTED)
        if first in _HEDGES and modifier.start + 1 == modifier.end <= predication.word.start:
            return stance.plus(OPEN)
        if modifier.word:
            return stance
        if is_condition(syntax, modifier):
            return stance.plus(CONDITIONAL)._replace(condition=syntax.trimmed(*modifier.extent))
        if first == "according" and modifier.end - modifier.start > 2:
            head = syntax.leaves[head_of(syntax, modifier)]
            is_apart = (
                modifier.start < predication.word.start or syntax.tags[modifier.start - 1] == ","
            )
            if is_apart or lemma(head.word, head.label) not in _STANDARDS:
                source = syntax.trimmed(modifier.start + 2, modifier.end)
                return stance.plus(REPORTED)._replace(source=source)
        aside: Node | None = modifier
        while aside and aside.label == "PRN":
            aside = aside.child(("PRN", *CLAUSES))
        verb = aside and aside.label in CLAUSES and self._governor(aside)
        # "Prices, he said, will rise", where "said" has no complement of its own.
        if not verb or verb.label not in FINITE or attitude(verb) is not Attitude.REPORTS:
            return stance
        if verb is predication.word or any(each.label in ("S", "SBAR") for each in verb.after()):
            return stance
        return stance.plus(REPORTED)._replace(source=self.speaker(verb))

    def _of_main_clause(self, predication: Predication) -> Stance:
        if is_imperative(predication):
            return _OPEN
        if self._loose_condition:
            return Stance(CONDITIONAL, None, self._syntax.trimmed(*self._loose_condition.extent))
        is_whole = predication.subject and predication.first_verb.label in FINITE
        return _ASSERTED if is_whole else Stance(LIKELY)

    @cached_property
    def _loose_condition(self) -> Node | None:
        return loose_condition(self._syntax)

    def _attached(self, predication: Predication, node: Node, parent: Node) -> Stance:
        """Return the stance of a clause that is part of a larger phrase."""
        if parent.label == "SBARQ":
            return _OPEN
        if parent.label == "SBAR":
            return self._subordinate(predication, parent)
        if parent.label == "PP":
            return self._after_preposition(predication, parent)
        form = predication.first_verb.label
        governor = self._governor(parent)
        if governor is None or governor is predication.word:
            return Stance(UNLIKELY if form in ("TO", "VB") else LIKELY)
        if form == "TO":
            if parent.label in CLAUSES or self._is_purpose(node, governor):
                return self._alongside(governor).plus(UNLIKELY)
            return self._under(governor, True)
        if parent.label in NOMINALS:
            return self._relative(parent, predication)
        if self._is_complement(node, governor):
            # A quotation may have a verb that the tables lack.
            is_quoted = form in FINITE and predication.subject and attitude(governor) is None
            return self._reported(governor) if is_quoted else self._under(governor)
        if form in FINITE and predication.subject and attitude(governor) is None:
            is_listed = self._syntax.words[node.start - 1] == ":"
            return self._alongside(governor) if is_listed else _ASSERTED
        is_adjunct = form in ("VBG", "VBN") and self._syntax.words[node.start - 1] != ":"
        return self._alongside(governor) if is_adjunct else self._under(governor)

    def _subordinate(self, predication: Predication, clause: Node) -> Stance:
        """Return the stance of a clause from the word that opens it."""
        syntax = self._syntax
        words = syntax.words[clause.start], " ".join(syntax.words[clause.start : clause.start + 2])
        is_infinitive = predication.first_verb.label == "TO"
        has_wh = clause.child(_WH) is not None
        while clause.parent and clause.parent.label == "SBAR" and not is_condition(syntax, clause):
            clause = clause.parent
        is_supposed = is_condition(syntax, clause) or follows_condition(syntax, clause)
        if is_supposed or not _HYPOTHESES.isdisjoint(words):
            return _OPEN
        parent = clause.parent or clause
        governor = self._governor(parent.parent or parent if parent.label == "PP" else parent)
        governor = governor or self._verb_above(parent)
        if governor is None or governor is predication.word:
            return _OPEN if is_infinitive else Stance(LIKELY)
        if words[0] == "so":
            return _OPEN if predication.modal or is_infinitive else self._alongside(governor)
        if parent.label in NOMINALS or (parent.label == "ADVP" and not clause.child(("IN",))):
            is_content = words[0] == "that" and predication.subject is not None
            if is_content and has_wh:
                # The tree may take it for a relative clause, although nothing is missing from it.
                has_object = any(each.label == "NP" for each in predication.word.after()[:1])
                is_content = has_object and syntax.tags[clause.end - 1] not in ("IN", "TO")
            if not (is_content or is_infinitive):
                return self._relative(parent, predication)
            if not is_infinitive and attitude(governor) is None:
                return _OPEN  # "the story that", "the theory that"
        elif not _TIMES.isdisjoint(words):
            if words[0] == "before" and predication.modal:
                return _OPEN
            if predication.first_verb.label == "VBD" and not predication.modal:
                return self._granted(governor, LIKELY)
            # In the present, "when you pay" is a condition.
            is_general = words[0] in _GENERAL and predication.first_verb.label in ("VBP", "VBZ")
            return self._alongside(governor).plus(UNLIKELY if is_general else 0)
        elif not _BACKGROUND.isdisjoint(words):
            return self._granted(governor, 0 if predication.first_verb.label in FINITE else LIKELY)
        elif has_wh:
            is_open = is_infinitive or asks(governor) or words[0].endswith("ever")
            return self._granted(governor, UNLIKELY if is_open else LIKELY)
        return self._under(self._behind_copula(governor), is_infinitive)

    def _relative(self, phrase: Node, predication: Predication) -> Stance:
        """Return the stance of a clause that describes a noun.

        It is taken for granted, unless it only says which things a rule or a wish is about.
        """
        syntax, first = self._syntax, self._syntax.words[phrase.start]
        is_aside = syntax.tags[phrase.children[0].end] == "," if phrase.children[1:] else False
        is_definite = first in _DEFINITE or syntax.tags[phrase.start] in ("NNP", "NNPS")
        if is_aside or (is_definite and predication.first_verb.label == "VBD"):
            return Stance(LIKELY)
        if first.startswith("any") or is_negative_phrase(syntax, phrase):
            return _OPEN
        verb = self._verb_above(phrase)
        if verb is None:
            return Stance(LIKELY)
        if self._is_unreal(verb):
            is_general = predication.first_verb.label in ("VBZ", "VBP") and not is_definite
            return _OPEN if is_general and not predication.auxiliaries else _GENERIC
        if is_definite:
            return Stance(LIKELY)
        return self._granted(verb, UNLIKELY if self.is_negated(verb) else LIKELY)

    def _after_preposition(self, predication: Predication, phrase: Node) -> Stance:
        """Return the stance of a gerund from its preposition."""
        preposition = self._syntax.words[phrase.start]
        while phrase.parent and phrase.parent.label == "PP":
            phrase = phrase.parent
        governor = self._governor(phrase.parent or phrase)
        if governor is None or governor is predication.word or preposition == "from":
            return Stance(UNLIKELY)
        if (
            preposition in ("after", "despite", "since")
            and not self._alongside(governor).doubts & OPEN
        ):
            return Stance(LIKELY, governor=governor)
        # "fined for speeding", but not "a tool for cutting"
        is_cause = (
            preposition == "for" and governor.label in ("VBD", "VBN") and not suspends(governor)
        )
        if (governor.word, preposition) == ("charged", "with"):
            return _OPEN
        if preposition == "by" and governor.label == "VBP":
            return _GENERIC  # "By using the site, you accept these terms."
        if governor.label in VERBS and (is_cause or preposition in _ACCOMPANYING):
            return self._alongside(governor)
        return self._under(governor)

    def _of_noun(self, word: Node) -> Stance:
        """Return the stance of a noun, which is as real as its clause unless it is definite."""
        earlier = [self._syntax.leaves[sister.end - 1] for sister in word.before()]
        if any(each.word == "any" or suspends(each) for each in earlier):
            return _OPEN
        syntax, at = self._syntax, word.start
        if word.label in ("VB", "VBG") and "HYPH" in syntax.tags[at - 1 : at + 2]:
            return _OPEN  # "a bomb-making guide" and "a take-home test"
        if at and syntax.cased[at].istitle() and syntax.tags[at - 1] not in ("``", "LS", ":"):
            return _OPEN  # part of a name, as in "the Licensed Software"
        governor = self._verb_above(word)
        is_definite = any(each.word in _DEFINITE or each.label == "POS" for each in earlier)
        if governor is None:
            return Stance(LIKELY if is_definite else UNLIKELY)
        if suspends(governor) and (governor.start < word.start or governor.label == "VBN"):
            return _OPEN
        if is_definite or word.label == "VBN":
            return _GENERIC if self._is_unreal(governor) else Stance(LIKELY)
        if governor.word in _DEFINING:
            return _OPEN
        if self.is_negated(governor) and not self.is_negated(word):
            return _OPEN
        return self._alongside(governor)

    def _is_unreal(self, verb: Node) -> bool:
        """Tell whether a verb states a rule, a wish or a definition, and not what happens."""
        doubts = self._alongside(verb).doubts
        return bool(doubts & (OPEN | CONDITIONAL | GENERIC)) or verb.word in _DEFINING

    def _verb_above(self, word: Node) -> Node | None:
        """Return the nearest verb above a node, or a word that suspends it: "plans for a sale"."""
        for node in word.ancestors():
            is_verbal = node.label == "VP" or node.label in CLAUSES
            if not is_verbal and (node.start == word.start or node.label == "PP"):
                continue
            governor = self._governor(node)
            if governor is None or governor is word:
                continue
            if is_verbal or (
                governor.start < word.start
                and (suspends(governor) or self.is_negated(governor))
                and not node.child(CONJUNCTIONS)
            ):
                return governor
        return None

    def _under(self, governor: Node, to_infinitive: bool = False) -> Stance:
        """Return the stance of a word's complement."""
        kind = attitude(governor, to_infinitive)
        if kind is Attitude.PRESUPPOSES:
            return Stance(LIKELY)
        if kind is None:
            return self._alongside(governor).plus(UNLIKELY)
        if kind is Attitude.SUSPENDS or self.is_negated(governor) != (kind is Attitude.EXCLUDES):
            return self._alongside(governor).plus(OPEN)
        return self._reported(governor) if kind is Attitude.REPORTS else self._alongside(governor)

    def _granted(self, governor: Node, doubts: int) -> Stance:
        """Return the stance of a clause that holds even if the governor's does not.

        It is still part of what the governor's speaker says.
        """
        outer = self.of(governor)
        return Stance(doubts | outer.doubts & REPORTED, outer.source)

    def _reported(self, governor: Node) -> Stance:
        subject = self.predications[governor].subject
        is_writer = subject and self._syntax.text(subject) == "i"
        if is_writer and governor.word in ("say", "tell", "assure", "add", "mention", "report"):
            return Stance(LIKELY)  # "I can tell you that it works" is the writer's own word
        doubts, source, condition, _ = self._alongside(governor)
        return Stance(doubts & ~LIKELY | REPORTED, self.speaker(governor) or source, condition)

    def _alongside(self, governor: Node) -> Stance:
        """Return the stance of what happens whenever the governor's event does."""
        doubts, source, condition, _ = self.of(governor)
        doubts |= OPEN if self.predications[governor].modal else LIKELY
        return Stance(doubts, source, condition, governor)

    def _is_complement(self, clause: Node, governor: Node) -> bool:
        frame = self.frames.get(governor.start)
        if frame is None:
            return clause.start == governor.end
        cores = (argument for argument in frame.arguments if "ARGM" not in argument.label)
        return any(core.start <= clause.start < core.end for core in cores)

    def _is_purpose(self, clause: Node, governor: Node) -> bool:
        frame = self.frames.get(governor.start)
        purposes = [a for a in frame.arguments if a.label == "ARGM-PRP"] if frame else []
        return any(each.start <= clause.start < each.end for each in purposes)

    def _behind_copula(self, governor: Node) -> Node:
        """Return the adjective of "it is likely that", or the noun of "the fear is that"."""
        if governor.word not in COPULAS or governor.parent is None:
            return governor
        complement = governor.parent.child(("ADJP", "NP"))
        phrase = complement or self.predications[governor].subject
        word = self._syntax.leaves[head_of(self._syntax, phrase or governor)]
        return word if complement or attitude(word) else governor

    def _governor(self, node: Node) -> Node | None:
        """Return the main verb of a clause or VP, or the head of another phrase."""
        while node.label == "VP" or node.label in CLAUSES:
            inner = node.child(("VP",)) or node.child(VERBS)
            if inner is None:
                return None
            node = inner
        if node.label in _TRANSPARENT or node.label == "SBAR":
            return None
        return self._syntax.leaves[head_of(self._syntax, node)]
