"""Rewrites a sentence by its punctuation, its letter case and the noise of speech."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from ...annotations.phrases.syntax import PUNCTUATION
from ...structures.trees import Extent
from ..variants import Target, Variant

# Each opening mark, and the marks that close it.
QUOTE_PAIRS = {'"': '" ”', "“": '” "', "``": "'' \"", "‘": "’", "'": "'", "`": "'", "«": "»"}
BRACKET_PAIRS = {"(": ")", "[": "]", "{": "}", "-LRB-": "-RRB-"}
SIMPLE_CLAUSE = ("This", "is", "good")
SENTENCE_ENDS = frozenset(".?!")
STOPS = SENTENCE_ENDS | {";", ":", "--", "—", "...", "…"}
FILLERS = frozenset({"uh", "um", "uhm", "er", "erm", "ah", "mm", "hmm", "huh", "oh"})
FILLER_PAIRS = frozenset({("you", "know"), ("i", "mean")})
# A word broken off, or the markup of a transcript.
NOISE = re.compile(r"[^\W\d]+-|</?\w+>")
LONGEST_REPEAT = 3


def rewrite_quotations(target: Target) -> Iterator[Variant]:
    """Keep the quoted words alone, put a simple clause in their place, or put the speaker first."""
    everything = range(len(target.words))
    for opening, closing in _enclosed(target, QUOTE_PAIRS):
        content = range(opening + 1, closing)
        is_clause = any(target.tree.tags[position].startswith("VB") for position in content)
        if not is_clause:
            continue
        if target.predicate in content:
            yield target.rewritten(_as_sentence(target, content))
            continue
        inner = _trimmed(target, content)
        simple = target.rewritten(
            [*everything[: inner[0]], *SIMPLE_CLAUSE, *everything[inner[-1] + 1 :]]
        )
        origins = tuple(origin or (inner[0], inner[-1] + 1) for origin in simple.origins)
        yield Variant(simple.words, origins)
        if opening == 0 and closing < target.predicate:
            speaker = _trimmed(target, everything[closing + 1 :])
            yield target.rewritten([*speaker, ",", opening, *inner, ".", closing])


def split_at_stops(target: Target) -> Iterator[Variant]:
    """Split the sentence at the punctuation in `STOPS`, and keep the part with the predicate."""
    last = len(target.words) - 1
    stops = [position for position, word in enumerate(target.words[:last]) if word in STOPS]
    if stops:
        start = max((stop + 1 for stop in stops if stop < target.predicate), default=0)
        end = min((stop for stop in stops if stop > target.predicate), default=last + 1)
        yield target.rewritten(_as_sentence(target, range(start, end)))


def remove_parentheses(target: Target) -> Iterator[Variant]:
    """Remove the asides in brackets, or keep only the aside that holds the predicate."""
    asides = _enclosed(target, BRACKET_PAIRS)
    for opening, closing in asides:
        if opening < target.predicate < closing:
            yield target.rewritten(_as_sentence(target, range(opening + 1, closing)))
            return
    yield from _without(target, {i for start, last in asides for i in range(start, last + 1)})


def remove_fillers(target: Target) -> Iterator[Variant]:
    """Remove "uh", "you know", broken-off words, markup and the first of a repeat."""
    words = [word.lower() for word in target.words]
    dropped = set()
    for position, word in enumerate(words):
        if word in FILLERS or NOISE.fullmatch(word):
            dropped.add(position)
        elif (
            tuple(words[position : position + 2]) in FILLER_PAIRS
            # With an object, "you know" is literal and no filler.
            and target.linked.path_to(position + 1)[-2].end == position + 2
        ):
            dropped |= {position, position + 1}
    spoken = [i for i, word in enumerate(words) if i not in dropped and word != ","]
    for size in range(1, LONGEST_REPEAT + 1):
        for index in range(len(spoken) - 2 * size + 1):
            first, second = spoken[index : index + size], spoken[index + size : index + 2 * size]
            if all(words[i] == words[j] for i, j in zip(first, second, strict=True)):
                dropped.update(first)
    commas = {i + 1 for i in dropped if words[i + 1 : i + 2] == [","]}
    yield from _without(target, dropped | commas)


def normalise(target: Target) -> Iterator[Variant]:
    """Give each word the case that training saw most, and the sentence a capital and a stop."""
    counts = target.profile.table("words")
    words = [
        max((word, word.lower(), word.capitalize()), key=lambda form: counts.get(form, 0))
        for word in target.words
    ]
    words[0] = words[0][:1].upper() + words[0][1:]
    variant = target.replaced(dict(enumerate(words)))
    if target.tree.tags[-1] not in PUNCTUATION:
        variant = Variant((*variant.words, "."), (*variant.origins, None))
    if variant.words != target.words:
        yield variant


def _enclosed(target: Target, pairs: Mapping[str, str]) -> list[Extent]:
    """Return the positions of the opening and closing mark of each outermost pair.

    A mark left open, as in a quotation of several sentences, closes just past the last word.
    """
    words, found = target.words, []
    opening, depth = 0, 0
    for position, word in enumerate(words):
        if target.tree.tags[position] == "POS":
            continue  # The apostrophe of "the boys' room" is no quotation mark.
        if depth and word in pairs[words[opening]].split():
            depth -= 1
            if not depth:
                found.append((opening, position))
        elif target.tree.tags[position] == "''":
            continue  # This closes a quotation that an earlier sentence opened.
        elif word in pairs and (not depth or word == words[opening]):
            opening, depth = opening if depth else position, depth + 1
    # A lone single quote is far more often an apostrophe.
    return [*found, (opening, len(words))] if depth and words[opening] != "'" else found


def _trimmed(target: Target, positions: Sequence[int]) -> Sequence[int]:
    """Return `positions` without the punctuation at both ends."""
    tags = target.tree.tags
    inner = [index for index, at in enumerate(positions) if tags[at] not in PUNCTUATION]
    return positions[inner[0] : inner[-1] + 1] if inner else positions


def _as_sentence(target: Target, positions: Sequence[int]) -> list[int | str]:
    if target.words[positions[-1]] in SENTENCE_ENDS:
        return list(positions)
    return [*(positions[:-1] if target.words[positions[-1]] == "," else positions), "."]


def _without(target: Target, dropped: Collection[int]) -> Iterator[Variant]:
    if dropped and target.predicate not in dropped:
        yield target.rewritten(i for i in range(len(target.words)) if i not in dropped)
