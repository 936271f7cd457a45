"""Reads and checks the corrected sentences, and reports on their new labels."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ...annotations.corpus import read_corpus
from ...annotations.plain_data import ROLE_NAMES
from ...annotations.readers.formats import (
    CorpusFile,
    Entry,
    describe_unread,
    find_files,
    read_entries,
)
from ...annotations.readers.labels import (
    FUNCTION,
    PHRASE,
    ROLE,
    ROLESET,
    TAG,
    Inventory,
    Label,
    labels_in,
)
from ...pipeline.labeller.model import Labeller
from ...pipeline.models.base import Model
from ...pipeline.parser.model import Parser
from ...structures.sentences import Sentence


def read_corrections(path: Path, report: Callable[[str], None]) -> list[Entry]:
    """Return the sentences of a `.spacy` file, or of anything that `convert` reads."""
    if path.suffix.lower() == ".spacy":
        file = CorpusFile(path, "spacy")
        return [Entry(file, *numbered) for numbered in enumerate(read_corpus(path), 1)]
    files, others = find_files([path])
    if others:
        report(describe_unread(others))
    return [entry for entry in read_entries(files) if entry.sentence.words]


def known_labels(models: Sequence[Model]) -> Inventory:
    """Return the labels of each kind that the models can give."""
    known: dict[str, Collection[str]] = {}
    for model in models:
        if isinstance(model, Parser):
            functions = {name for names in model.known.functions for name in names}
            known |= {TAG: model.known.tag_ids, PHRASE: model.labels, FUNCTION: functions}
        elif isinstance(model, Labeller):
            known |= {ROLESET: model.rolesets.rolesets, ROLE: model.labels}
    return known


def count_new_labels(sentences: Sequence[Sentence], known: Inventory) -> dict[Label, int]:
    """Count the uses of each label that the models lack, among the kinds that they give."""
    labels = (label for sentence in sentences for label, _ in labels_in(sentence))
    new = (label for label in labels if label.name not in known.get(label.kind, [label.name]))
    return Counter(sorted(new))


def teach_role_names(nlp: Language, names: Mapping[str, Mapping[str, str]]) -> None:
    """Store the names that a user gave to the roles of each roleset, for the pipeline to save."""
    lookups = nlp.vocab.lookups
    if names and not lookups.has_table(ROLE_NAMES):
        lookups.add_table(ROLE_NAMES)
    for roleset, given in names.items():
        table = lookups.get_table(ROLE_NAMES)
        table[roleset] = {**table.get(roleset, {}), **given}


def describe_label_scores(
    labels: Collection[Label], gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> Iterator[str]:
    """Yield a line with the precision and recall of each of these labels."""
    wanted, found, right = Counter[Label](), Counter[Label](), Counter[Label]()
    for sentence, guess in zip(gold, predicted, strict=True):
        uses = set(labels_in(sentence))
        guessed = {use for use in labels_in(guess) if _is_annotated(sentence, use[0].kind)}
        for counter, each in (wanted, uses), (found, guessed), (right, uses & guessed):
            counter.update(label for label, _ in each)
    for label in labels:
        yield (
            f"  {label.kind} {label.name}: "
            f"precision {_share(right[label], found[label])}, "
            f"recall {_share(right[label], wanted[label])}"
        )


def _is_annotated(sentence: Sentence, kind: str) -> bool:
    if kind in (ROLE, ROLESET):
        return sentence.frames is not None
    return sentence.tree is not None and (kind != FUNCTION or sentence.tree.functions is not None)


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} ({part} of {whole})" if whole else "unknown (no cases)"
