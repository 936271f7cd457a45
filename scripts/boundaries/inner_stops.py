"""Makes sentences with a stop that does not end them, and look-alikes where it does.

Each function gives one or more sentences, without the space between them.
"""

from ..corpora.running_text import detokenise
from . import word_lists as lists
from .material import Material, capitalised, uncapitalised, unstopped

_QUOTES = ('""', '""', "“”", "“”", "''", "‘’")
_ASIDES = (" ({}) ", " ({}) ", " [{}] ", " -- {} -- ", " - {} - ", "—{}—", " — {} — ", " – {} – ")
_CITATIONS = ["[{}]"] * 5 + ["[{}][{}]", "[{}][{}]", "[{},{}]", "[{}, {}]", "[{}–{}]", " [{}]"]
_CITATIONS += [" [{}]", "[citation needed]", "[a]", "[note {}]", "[^{}]", "({})"]
_CITATIONS += ["{}", "{}", "{},{}", "²", "¹³", "*", "†"]
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_CAPITALS = "ABCDEFGHIJKLMNOPRSTW"


def numerals(m: Material) -> list[str]:
    """Return twelve consecutive labels for a list's items."""
    first = m.between(1, 30) if m.chance(0.15) else 1
    digits = [str(first + k) for k in range(12)]
    labels = m.random.choice([digits] * 4 + [list("abcdefghijkl"), list(_ROMAN)])
    form, upper = m.one_of(["{}."] * 5 + ["{})", "({})"]), m.chance(0.25)
    return [form.format(label.upper() if upper else label) for label in labels]


def inline_list(m: Material) -> list[str]:
    kind, count = (
        m.one_of(["thing", "thing", "thing", "command", "clause", "name"]),
        m.between(2, 4),
    )
    style = capitalised if m.chance(0.15) or kind == "name" else uncapitalised
    items = [f"{label} {style(m.draw(kind))}" for label in numerals(m)[:count]]
    comma = m.one_of([",", ",", ",", ";", ""])
    last = m.one_of([" and ", " and ", " or ", f"{comma} and ", f"{comma} or ", f"{comma} "])
    words, tags = m.tagged()
    verbs = [at for at, tag in enumerate(tags[:14], 1) if tag.startswith(("VB", "IN", "TO"))]
    if verbs and m.chance(0.6):
        end = m.random.choice(verbs)
        lead = detokenise(words[:end], tags[:end])
    else:
        lead = unstopped(m.draw("short")) + ":"
    return [f"{lead} {f'{comma} '.join(items[:-1])}{last}{items[-1]}."]


def numbered_sentences(m: Material) -> list[str]:
    labels = numerals(m)[: m.between(2, 4)]
    return [f"{label} {capitalised(unstopped(m.draw('short', 'command')))}." for label in labels]


def ending_in_label(m: Material) -> list[str]:
    words, tags = m.tagged()
    ends = [at for at, tag in enumerate(tags, 1) if tag in ("IN", "NN", "VBD", "VBZ")]
    end = m.random.choice(ends or [len(words) - 1])
    label = str(m.between(1, 12))
    if m.chance(0.3):
        noun = m.one_of(lists.LABELLED)
        label = f"{noun} {m.one_of('ABCDEKX')}"
    return [f"{detokenise(words[:end], tags[:end])} {label}.", m.sentence()]


def aside(m: Material) -> list[str]:
    """Make a sentence with a question or exclamation inside it."""
    inner = m.draw("question", "exclamation")
    if m.chance(0.35):
        inner = m.draw("thing", "clause", "name") + m.one_of("?!")
    words, tags = m.tagged()
    nouns = [at for at, tag in enumerate(tags[:-1], 1) if tag.startswith("NN")]
    at = m.random.choice(nouns or [1])
    before, after = detokenise(words[:at], tags[:at]), detokenise(words[at:], tags[at:])
    if m.chance(0.35):
        opening, closing = tuple(m.one_of(_QUOTES))
        inner = f" {opening}{inner.title() if m.chance(0.6) else inner}{closing} "
    elif m.chance(0.1):
        inner = f" {m.draw('name')}! "
    else:
        form = m.one_of(_ASIDES)
        inner = form.format(uncapitalised(inner) if m.chance(0.7) else inner)
    if after in ".?!" or (after[0].isupper() and inner.endswith("! ")):
        return [before + after]
    return [before + (inner if after[0].isalnum() else inner.rstrip()) + after]


def bracketed_sentence(m: Material) -> list[str]:
    first = m.sentence()
    if m.chance(0.3):
        remark = m.draw("thing", "circumstance") + m.one_of([".)", ")."])
        first = f"{unstopped(first)} ({remark}"
    return [first, f"({m.draw('short', 'short', 'question', 'exclamation')})", m.sentence()]


def dialogue(m: Material) -> list[str]:
    opening, closing = tuple(m.one_of(_QUOTES))
    sentences = []
    for _ in range(m.between(1, 3)):
        said = m.draw("question", "question", "exclamation", "short")
        if m.chance(0.2):
            said = capitalised(m.draw("command", "name", "thing")) + m.one_of("!?")
        start = opening
        if m.chance(0.15):
            sentences.append(opening + m.draw("short", "question", "exclamation"))
            start = ""
        if m.chance(0.5):
            said = unstopped(said) + "," if said.endswith(".") else said
            sentences.append(f"{start}{said}{closing} {_speech_tag(m)}.")
            continue
        lead = f"{capitalised(_speech_tag(m))}, " if start and m.chance(0.25) else ""
        sentences.append(f"{lead}{start}{said}{closing}")
        if m.chance(0.5):
            sentences.append(f"{capitalised(_speaker(m))} {_action(m)}.")
        elif m.chance(0.6):
            sentences.append(m.sentence())
    return sentences


def _action(m: Material) -> str:
    deed = m.draw("deed")
    return m.draw("deed") if deed.split()[0] in lists.SAYING else deed


def _speaker(m: Material) -> str:
    if m.chance(0.45):
        return m.draw("name")
    if m.chance(0.35):
        return f"{m.one_of(lists.TITLES[:5])}. {m.draw('name')}"
    if m.chance(0.4):
        return m.one_of(["he", "she", "I", "I", "they", "we", "someone"])
    return f"{m.one_of(['the', 'the', 'his', 'her', 'my', 'the old'])} {m.one_of(lists.ROLES)}"


def _speech_tag(m: Material) -> str:
    parts = [_speaker(m), m.one_of(lists.SAYING)]
    if m.chance(0.15):
        parts.reverse()
    if m.chance(0.35):
        parts.append(m.one_of(lists.MANNER) if m.chance(0.5) else m.draw("circumstance"))
    return " ".join(parts) + (f", and {m.draw('deed')}" if m.chance(0.08) else "")


def abbreviated(m: Material) -> list[str]:
    """Replace a noun phrase's last word by an abbreviation, which may end the sentence."""
    words, tags = m.tagged()
    nouns = [
        at for at, tag in enumerate(tags[:-1]) if tag.startswith("NN") and tags[at + 1][:2] != "NN"
    ]
    at = m.random.choice(nouns or [0])
    name, number = m.draw("name"), m.between(1, m.random.choice([9, 60, 2000]))
    if m.chance(0.5):
        phrase = m.one_of(
            [
                f"{name} {m.one_of(lists.AFTER_NAME)}.",
                f"{name} {m.one_of(lists.AFTER_NAME)}.",
                f"{number} {m.one_of(lists.UNITS)}.",
                f"{number} {m.one_of(lists.UNITS)}.",
                f"{name} {m.one_of(lists.STREETS)}.",
                f"{name} et al.",
                f"{m.one_of(lists.PLACES)}.",
                f"{words[at]}, {m.draw('thing')}, etc.",
            ]
        )
        if nouns and m.chance(0.45):
            at = nouns[-1]
            return [f"{detokenise(words[:at], tags[:at])} {phrase}".strip(), m.sentence()]
        if m.chance(0.15):
            phrase += m.one_of([f" ({number})", f" [{number}]", f" ({name})"])
    else:
        initials = m.one_of(["", " "]).join(
            f"{m.one_of(_CAPITALS)}." for _ in range(m.between(1, 3))
        )
        comma = m.one_of([",", ""])
        # Any clipped word will do, so that the list above is not all that the model knows.
        clipped = m.draw("noun")[: m.between(3, 5)]
        phrase = m.one_of(
            [
                f"{m.one_of(lists.TITLES)}. {name}",
                f"{m.one_of(lists.TITLES)}. {m.one_of(['', '', 'Prof. ', 'Gen. '])}{name}",
                f"{m.one_of(['', name])} {initials} {m.draw('name')}".strip(),
                f"{m.one_of(lists.BODIES)}. {m.one_of(['of ', 'of ', 'for ', ''])}{name}",
                f"{m.one_of(lists.BEFORE_NUMBER)}. {number}",
                f"{m.one_of(lists.BEFORE_NUMBER)}. {number}",
                f"{words[at]}{comma} {m.one_of(lists.LINKS)}. {m.draw('thing', 'name')}",
                f"{name} {m.one_of(['v', 'vs'])}. {m.draw('name')}",
                f"{m.one_of(lists.PLACES)}. {name}",
                f"{number} {m.one_of('ap')}.m. {m.one_of(['Monday', 'Friday', 'EST', 'GMT'])}",
                m.one_of([f"{clipped}.", f"{clipped.title()}."])
                if words[at + 1].islower()
                else name,
            ]
        )
    words[at], tags[at] = phrase, "NN"
    return [capitalised(detokenise(words, tags))]


def cited(m: Material) -> list[str]:
    """Add the mark of a citation or footnote, which stays with the sentence before it."""
    form = m.one_of(_CITATIONS)
    sentences = []
    for _ in range(m.between(2, 3)):
        mark, text = form.format(m.between(1, 15), m.between(2, 120)), m.sentence()
        if m.chance(0.3):
            text = text.replace(", ", f",{mark} ", 1)
        elif m.chance(0.2):
            text = f"{unstopped(text)} in {m.between(1500, 2030)}."
        elif m.chance(0.1):
            text = f'"{text}"'
        is_decimal = text[-2].isdigit() and mark[0].isdigit()
        sentences.append(text + mark if m.chance(0.8) and not is_decimal else text)
    return sentences
