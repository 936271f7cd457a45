"""Lists the numbered roles that a predicate may have in any of its senses."""

from collections import defaultdict
from collections.abc import Iterable

from .frame_files import Roleset
from .lemmas import lemma_of


def core_role_table(rolesets: Iterable[Roleset]) -> dict[str, str]:
    """Map each lemma and alias to the role numbers of all its rolesets, as in "012".

    All senses count, since a labeller may choose the wrong one.
    """
    numbers: defaultdict[str, set[str]] = defaultdict(set)
    for roleset in rolesets:
        core = {role.label[3] for role in roleset.roles if len(role.label) == 4}
        aliases = (alias.text.partition("_")[0] for alias in roleset.aliases)
        for lemma in (lemma_of(roleset.id), *aliases):
            numbers[lemma] |= core
    return {lemma: "".join(sorted(core)) for lemma, core in numbers.items()}
