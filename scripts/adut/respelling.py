"""Measures what `respell` gains on spoilt text, and what it costs on clean text."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language

import spacy_ssprpn
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.scoring.bootstrap import paired_gain
from spacy_ssprpn.scoring.brackets import evalb
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import roles_by_sentence
from spacy_ssprpn.structures.sentences import Sentence

_SENTENCES_A_TURN = 100


def pipelines(model: str | None) -> tuple[Language, Language]:
    """Return the pipeline with `transformations = []`, and the same one with its defaults."""
    plain, default = (spacy_ssprpn.load(model=model) for _ in range(2))
    plain.replace_pipe("adut_srl", "adut_srl", config={"weights": model, "transformations": []})
    return plain, default


def compare(both: Sequence[Language], gold: Sequence[Sentence], verbs_only: bool) -> str:
    """Describe both pipelines' scores on gold tokens, end to end, and their ratio of times."""
    found: list[list[Sentence]] = [[], []]
    seconds = [0.0, 0.0]
    for nlp in both:
        nlp("This sentense loads the models and the tabels.")
    for turn, start in enumerate(range(0, len(gold), _SENTENCES_A_TURN)):
        bare = [Sentence(each.words) for each in gold[start : start + _SENTENCES_A_TURN]]
        for which in (turn % 2, 1 - turn % 2):
            doc, started = make_doc(both[which].vocab, bare), time.process_time()
            both[which](doc)
            seconds[which] += time.process_time() - started
            found[which] += read_sentences(doc)
    parts = []
    if at := [k for k, each in enumerate(gold) if each.tree]:
        old, new = (evalb([gold[k] for k in at], [each[k] for k in at]).f1 for each in found)
        parts.append(f"brackets {100 * old:.2f} to {100 * new:.2f}")
    if at := [k for k, each in enumerate(gold) if each.frames is not None]:
        wanted = [gold[k] for k in at]
        roles = [[*roles_by_sentence(wanted, [f[k] for k in at], True, verbs_only)] for f in found]
        old, new = (100 * sum(each, Counts()).f1 for each in roles)
        gain = "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_gain(*roles))
        parts.append(f"roles {old:.2f} to {new:.2f}, {gain}")
    return "; ".join([*parts, f"time {seconds[1] / seconds[0]:.3f}"])


def sentences_with_typos(treebank: Path) -> Iterator[str]:
    """Yield the sentences that have a word marked `Typo=Yes`, without their spaces."""
    for path in sorted(treebank.rglob("*.conllu")):
        lines = "\n".join(line.rstrip("\r\n") for _, line in numbered_lines(path))
        for block in lines.split("\n\n"):
            if "Typo=Yes" in block:
                rows = [line.split("\t") for line in block.splitlines()]
                yield "".join(row[1] for row in rows if row[0].isdigit())
