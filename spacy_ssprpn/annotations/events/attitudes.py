"""These tables say what a word implies about the clause or noun under it.

They give the rules a first guess. For any other word, the model's probability decides.
"""

from enum import Enum, auto
from functools import cache

from ...structures.nodes import Node
from ..phrases.syntax import word_set
from .words import class_members, lemma


class Attitude(Enum):
    """Says what a word implies about the truth of its complement."""

    PRESUPPOSES = auto()  # true even under a negation or a question: "regret that"
    IMPLIES = auto()  # true if the word's own event happens: "manage to"
    EXCLUDES = auto()  # true only if the word is negated: "fail to"
    REPORTS = auto()  # somebody's claim: "say that"
    SUSPENDS = auto()  # not even a noun under it is real: "plan a merger"


_PRESUPPOSE = """know realize realise regret resent notice discover learn remember recall forget
    aware unaware glad sorry happy pleased proud sad angry surprised surprising shocked odd strange
    disappointed lucky fortunate unfortunate fact news note reason enjoy appreciate ignore
    discovery revelation realization realisation admission proof knowledge reminder pity wonder"""
_IMPLY = """admit acknowledge concede confess confirm reveal disclose announce announcement show
    prove demonstrate establish find see hear watch witness point observe explain understand mean
    ensure clear obvious evident true turn be become remain emerge indicate succeed end wind keep
    stop quit finish complete make let have leave result spend involve include catch convict guilty
    follow resume"""
_REPORT = """tell think believe argue contend warn estimate predict testify feel agree rule hold
    statement stress emphasize emphasise tweet post read quote cite assert allege allegation belief
    rumour rumor accusation assertion suggestion write add answer warrant represent certify
    conclude deem"""
_SUSPEND = """deny plan propose seek want need require request demand urge recommend consider expect
    hope fear threaten promise avoid prevent prohibit forbid ban block bar cancel postpone reject
    oppose allow permit authorize authorise risk suspect accuse await call attempt try refuse
    decline alleged possible potential proposed planned suspected future likely expected attempted
    bid pending negative"""
_REPORTING_CLASSES = (
    *("say-37.7", "tell-37.2", "complain-37.8", "declare-29.4", "consider-29.9"),
    "manner_speaking-37.3",
)

# Only these imply that their infinitive happened: "was happy to" and "agreed to" do not.
_IMPLY_INFINITIVE = """manage happen bother dare get continue begin start proceed commence cease
    able force compel cause lead help drive prompt persuade convince induce remember regret serve
    first last second only lucky fortunate surprised shocked make turn prove"""
_EXCLUDE_INFINITIVE = "fail neglect omit hesitate forget unable"
# The subject of these does not come about, as in "the sale fell through" and "never happened".
_FAIL = word_set("fail collapse founder stall lapse unravel fall_through fall_apart break_down")
_HAPPEN = word_set("happen occur materialize materialise proceed close come take go")


def attitude(word: Node, to_infinitive: bool = False) -> Attitude | None:
    """Return what a word implies about its complement, if the tables list it."""
    return _table(to_infinitive).get(lemma(word.word, word.label))


def suspends(word: Node) -> bool:
    """Tell whether a word marks a noun's event as unreal, like "proposed" or "ruled out"."""
    table = _table(False)
    if word.word in ("rule", "rules", "ruled", "ruling"):
        return any(sister.label == "PRT" for sister in word.after())
    return Attitude.SUSPENDS in (table.get(lemma(word.word, word.label)), table.get(word.word))


def undoes_subject(verb: Node, is_negated: bool) -> bool:
    """Tell whether a verb says that its subject did not happen: "the sale fell through"."""
    name = lemma(verb.word, verb.label)
    if is_negated:
        return name in _HAPPEN
    particles = (each.children[0].word for each in verb.after()[:1] if each.children)
    return name in _FAIL or f"{name} {next(particles, '')}" in _FAIL


@cache
def _table(to_infinitive: bool) -> dict[str, Attitude]:
    """Build the table of lemmas. Later rows win, so that the lists correct VerbNet's classes."""
    if to_infinitive:
        kept = (Attitude.SUSPENDS, Attitude.REPORTS)
        return (
            {word: Attitude.SUSPENDS for word, kind in _table(False).items() if kind in kept}
            | dict.fromkeys(word_set(_IMPLY_INFINITIVE), Attitude.IMPLIES)
            | dict.fromkeys(word_set(_EXCLUDE_INFINITIVE), Attitude.EXCLUDES)
        )
    rows = (
        (class_members(*_REPORTING_CLASSES) - {"go"} | word_set(_REPORT), Attitude.REPORTS),
        (word_set(f"{_SUSPEND} {_EXCLUDE_INFINITIVE}"), Attitude.SUSPENDS),
        (word_set(f"{_IMPLY} {_IMPLY_INFINITIVE}"), Attitude.IMPLIES),
        (word_set(_PRESUPPOSE), Attitude.PRESUPPOSES),
    )
    return {word: kind for words, kind in rows for word in words}
