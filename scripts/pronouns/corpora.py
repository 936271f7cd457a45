"""Reads GUM, LitBank and GAP as Docs with gold chains, and splits them into train, dev and test."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ssprpn.structures.trees import Extent

GUM, LITBANK, GAP, WRITTEN = "GUM", "LitBank", "GAP", "written"
# Only these mark every pronoun that stands for something.
COMPLETE = (GUM, WRITTEN)

_EDGE = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)")
_MARKED = re.compile(r"\[([A-Z])(\d)\]|(\[)|\](\w+)|([^\[\]]+)")
_JOINS_LEFT = re.compile(r"[,.;:!?)\]”%]+|['’](s|d|m|ll|re|ve)?|n['’]t", re.IGNORECASE)
_JOINS_RIGHT = frozenset("([“$")


class Text(NamedTuple):
    """Holds a document, and the characters of the mentions in each of its gold chains."""

    corpus: str
    split: str
    doc: Doc
    chains: list[list[Extent]]


def read_texts(downloads: Path, nlp: Language) -> Iterator[Text]:
    """Yield every document. GUM's own dev documents are the test part here."""
    splits = (downloads / "gum" / "splits.md").read_text(encoding="utf-8")
    held_out = re.findall(r"GUM_\w+", splits.partition("## dev")[2].partition("##")[0])
    for number, path in enumerate(sorted(downloads.glob("gum/coref/gum/conll/*.conll"))):
        split = "test" if path.stem in held_out else "train" if number % 5 else "dev"
        yield Text(GUM, split, *read_conll(path, nlp, word_column=1))
    for number, path in enumerate(sorted(downloads.glob("litbank-coref/coref/conll/*.conll"))):
        split = {0: "test", 5: "dev"}.get(number % 10, "train")
        yield Text(LITBANK, split, *read_conll(path, nlp, word_column=3))
    for name, split in {"development": "train", "validation": "dev", "test": "test"}.items():
        with (downloads / "gap" / f"gap-{name}.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if names := [key for key in "AB" if row[f"{key}-coref"] == "TRUE"]:
                    chain = [_gap_extent(row, key) for key in ("Pronoun", *names)]
                    yield Text(GAP, split, nlp.make_doc(row["Text"]), [chain])


def written_texts(path: Path, nlp: Language, copies: int = 7) -> Iterator[Text]:
    """Yield each of the project's own training passages several times, filled in differently."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    names = {line[0]: line[3:].split(", ") for line in lines if line[1] == ":"}
    chooser, passages = random.Random(0), copies * lines[len(names) :]
    for passage in chooser.sample(passages, len(passages)):
        drawn = {kind: chooser.sample(each, 3) for kind, each in names.items()}
        text, opened, chains = "", [], defaultdict(list)
        for kind, number, opens, chain, plain in _MARKED.findall(passage):
            if opens or kind:
                opened.append(len(text))
            if kind:
                plain, chain = drawn[kind][int(number) - 1], kind + number
            text += plain if text else plain[:1].upper() + plain[1:]
            if chain:
                chains[chain].append((opened.pop(), len(text)))
        yield Text(WRITTEN, "train", nlp.make_doc(text), list(chains.values()))


def _gap_extent(row: dict[str, str], key: str) -> Extent:
    start = int(row[f"{key}-offset"])
    return start, start + len(row[key])


def read_conll(path: Path, nlp: Language, word_column: int) -> tuple[Doc, list[list[Extent]]]:
    """Read a file whose last column opens and closes mentions. Its tokens are kept."""
    words: list[str] = []
    breaks = set()
    opened: dict[str, list[int]] = defaultdict(list)
    chains: dict[str, list[Extent]] = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.strip():
            breaks.add(len(words))
        elif not line.startswith("#"):
            columns = line.split("\t")
            for opens, closes_at_once, closes in _EDGE.findall(columns[-1]):
                if opens:
                    opened[opens].append(len(words))
                if chain := closes or (closes_at_once and opens):
                    chains[chain].append((opened[chain].pop(), len(words)))
            words.append(columns[word_column])
    spaces = [
        not (word in _JOINS_RIGHT or _JOINS_LEFT.fullmatch(following))
        for word, following in zip(words, [*words[1:], "."], strict=True)
    ]
    # GUM's files mark no sentences, so the pipeline finds them.
    starts: Any = [at in breaks for at in range(len(words))] if len(breaks) > 1 else None
    doc = Doc(nlp.vocab, words, spaces, sent_starts=starts and [True, *starts[1:]])
    return doc, [
        [(doc[first].idx, doc[last].idx + len(doc[last])) for first, last in chain]
        for chain in chains.values()
    ]
