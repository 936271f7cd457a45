"""Finds transformations by name. The name "a+b" applies b to the variants of a."""

from functools import partial

import catalogue

from ...errors import SettingError
from ..variants import Transformation, compose
from . import clauses, distance, rules, surface, syntax, words

registry = catalogue.create("spacy_ssprpn", "transformations", entry_points=True)

# This one replaces the sentence before any other runs, and so has no vote: see `respelling`.
RESPELL = "respell"
PUBLISHED: dict[str, Transformation] = {
    "predicate": words.replace_predicate,
    "unknown_word": words.replace_unknown_words,
    "quotation": surface.rewrite_quotations,
    "split": surface.split_at_stops,
    "simplify": syntax.simplify,
    "learned_rules": rules.apply_learned_rules,
}
ADDED: dict[str, Transformation] = {
    "phrases": syntax.align_to_phrases,
    "clause": clauses.cut_to_clause,
    "shorten": clauses.shorten_phrases,
    "skeleton": clauses.reduce_to_skeleton,
    "heads": clauses.keep_heads,
    "window": clauses.cut_to_window,
    "main_clause": clauses.make_main_clause,
    "conjunct": distance.keep_one_conjunct,
    "chain": distance.shorten_chain,
    "relative": distance.fill_gap,
    "fillers": surface.remove_fillers,
    "parentheses": surface.remove_parentheses,
    "normalise": surface.normalise,
}
COMPOSITIONS = tuple(
    f"{name}+predicate" for name in ("quotation", "unknown_word", "split", "simplify")
)
BUILT_IN = (*PUBLISHED, *COMPOSITIONS, *ADDED)

for _name, _function in (PUBLISHED | ADDED).items():
    registry.register(_name, func=_function)


def find_transformation(name: str) -> Transformation:
    try:
        steps = [registry.get(step) for step in name.split("+") if step != RESPELL]
    except catalogue.RegistryError:
        known = ", ".join(sorted([RESPELL, *registry.get_all()]))
        raise SettingError(
            f"There is no transformation {name!r}. Choose from {known}, or join them with '+'."
        ) from None
    return partial(compose, steps)
