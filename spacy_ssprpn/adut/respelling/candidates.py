"""Lists the words that one kind of error could have turned into a written word."""

from collections.abc import Iterator
from itertools import repeat

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .language import SpellingTables

TYPING, SCANNING, OLD = KINDS = "typing", "scanning", "old spelling"
# The costs of a lost space and of two arbitrary slips, and of the rarest word in a run of two.
_LOST_SPACE, _TWO_SLIPS, _RAREST_PART = 6.0, 11.0, {1: 6.0, 2: 8.5, 3: 11.0}
# All the errors of a word but the last may cost this much together.
_MOST_BEFORE_LAST = 4.0


def originals(tables: SpellingTables, word: str, kind: str) -> dict[str, float]:
    """Return the words that this kind of error can turn into `word`, with the error's cost."""
    confusions, targets = tables.table("spelling_errors")[kind], tables.targets
    found = dict(_run_together(tables, word)) if kind == TYPING else {}
    pending = [("", f"^{word}$", 0.0)]
    while pending:
        head, rest, spent = pending.pop()
        while rest and tables.is_prefix[head]:
            for size in range(min(len(rest), 3) + 1):
                if not (pieces := confusions.get(rest[:size])):
                    continue
                tail = rest[size:]
                if tables.is_suffix[tail]:
                    for marked in targets.keys() & map(str.join, pieces, repeat((head, tail))):
                        cost = spent + pieces[marked[len(head) : len(marked) - len(tail)]]
                        found[targets[marked]] = min(found.get(targets[marked], cost), cost)
                if kind != TYPING:  # Scanners and printers err by rule, so often twice in a word.
                    affordable = (p for p in pieces.items() if spent + p[1] <= _MOST_BEFORE_LAST)
                    pending += [(head + piece, tail, spent + cost) for piece, cost in affordable]
            head, rest = head + rest[0], rest[1:]
    found.pop(word, None)
    return found


def distant_originals(tables: SpellingTables, word: str) -> dict[str, float]:
    """Return the commonest words that are two edits of any kind away, by a slower search."""
    near = process.extract(f"^{word}$", tables.commonest, scorer=OSA.distance, score_cutoff=2)
    return {tables.targets[marked]: _TWO_SLIPS for marked, _, _ in near}


def _run_together(tables: SpellingTables, word: str) -> Iterator[tuple[str, float]]:
    for at in range(1, len(word)):
        parts = word[:at], word[at:]
        if all(p in tables.rows and tables.cost(p) <= _RAREST_PART.get(len(p), 13) for p in parts):
            yield " ".join(parts), _LOST_SPACE
