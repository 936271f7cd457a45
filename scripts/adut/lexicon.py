"""Builds the lexicon from PropBank's frame files, VerbNet, WordNet and word vectors."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import torch

from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.encoders.pretrained import load_pretrained
from spacy_ssprpn.structures.lexicon.core_roles import core_role_table
from spacy_ssprpn.structures.lexicon.frame_files import Roleset, read_rolesets
from spacy_ssprpn.structures.lexicon.lookups import Lexicon

WORDNET_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSES = 2
RELATIVES = 5
CLUSTER_SIZE = 8
CLUSTERING_ROUNDS = 5


def compile_lexicon(
    frames: Path, verbnet: Path, wordnet: Path, words: Sequence[str], vectors: torch.Tensor
) -> Lexicon:
    """Compile all the tables. `vectors` is [words, width]."""
    rolesets = read_rolesets(frames)
    return Lexicon.from_tables(
        core_roles=core_role_table(rolesets),
        descriptions={
            roleset.id: {role.label.removeprefix("ARG"): role.description for role in roleset.roles}
            for roleset in rolesets
        },
        role_links={roleset.id: links for roleset in rolesets if (links := _links(roleset))},
        verb_classes=_verb_classes(verbnet),
        irregular={
            pos: {form: lemma for form, lemma, *_ in _rows(wordnet / f"{name}.exc")}
            for pos, name in WORDNET_FILES.items()
        },
        clusters=cluster_words(words, vectors),
        **{f"wordnet_{pos}": _relatives(wordnet, name) for pos, name in WORDNET_FILES.items()},
    )


def _links(roleset: Roleset) -> dict[str, dict[str, str]]:
    links: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for role in roleset.roles:
        for version, verb_class, thematic in role.links:
            # Subclasses such as advise-37.9-1 inherit the roles of their class.
            links[f"{version} {'-'.join(verb_class.split('-')[:2])}"][role.label] = thematic
    return links


def _verb_classes(folder: Path) -> dict[str, str]:
    paths = sorted(folder.glob("*.xml"))
    if not paths:
        raise InputError(f"{folder}: no VerbNet classes here; run `python -m scripts fetch`")
    classes = {}
    for path in paths:
        try:
            members = {member.attrib["name"] for member in ElementTree.parse(path).iter("MEMBER")}
        except ElementTree.ParseError as error:
            raise InputError(f"{path}: {error}; run `python -m scripts fetch`") from error
        classes[path.stem] = " ".join(sorted(filter(str.isalpha, members)))
    return classes


def _rows(path: Path) -> Iterator[list[str]]:
    """Yield the fields of each line of a WordNet file. Its licence lines begin with a space."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; run `python -m scripts fetch`") from error
    return (line.split() for line in lines if line[:1].strip())


def _relatives(folder: Path, name: str) -> dict[str, str]:
    members, broader = {}, {}
    for offset, _, _, count, *rest in _rows(folder / f"data.{name}"):
        size = 2 * int(count, 16)
        words = (word.partition("(")[0] for word in rest[:size:2])
        members[offset] = [word for word in words if word.isalpha() and word.islower()]
        pointers = rest[size + 1 : size + 1 + 4 * int(rest[size])]
        # Adjectives have no hypernyms. "Similar to" takes their place.
        broader[offset] = [
            pointers[at + 1] for at in range(0, len(pointers), 4) if pointers[at] in ("@", "&")
        ]
    table = {}
    for lemma, _, count, *rest in _rows(folder / f"index.{name}"):
        senses = rest[-int(count) :][:SENSES]
        if lemma.isalpha() and any(lemma in members[sense] for sense in senses):
            above = [offset for sense in senses for offset in broader[sense]]
            groups = (
                dict.fromkeys(word for at in offsets for word in members[at] if word != lemma)
                for offsets in (senses, above)
            )
            table[lemma] = "|".join(" ".join([*group][:RELATIVES]) for group in groups)
    return table


def word_vectors(encoder_name: str) -> tuple[list[str], torch.Tensor]:
    """Return the whole words in a pretrained encoder's vocabulary, and their embeddings."""
    encoder = load_pretrained(encoder_name)
    vocabulary = json.loads(encoder.settings()["tokenizer"])["model"]["vocab"]
    words = [word for word in vocabulary if len(word) > 2 and word.isascii() and word.isalpha()]
    return words, encoder.pieces.weight[[vocabulary[word] for word in words]]


def cluster_words(words: Sequence[str], vectors: torch.Tensor) -> list[str]:
    """Cluster by spherical k-means from a fixed seed. A cluster is its words, joined by spaces."""
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1)
    order = torch.randperm(len(words), generator=torch.Generator().manual_seed(0))
    centres = vectors[order[: max(1, len(words) // CLUSTER_SIZE)]]  # [clusters, width]
    for _ in range(CLUSTERING_ROUNDS):
        nearest = torch.cat([(chunk @ centres.T).argmax(1) for chunk in vectors.split(2048)])
        sums = torch.zeros_like(centres).index_add(0, nearest, vectors)
        centres = torch.nn.functional.normalize(sums, dim=1)
    clusters = defaultdict(list)
    for word, cluster in zip(words, nearest.tolist(), strict=True):
        clusters[cluster].append(word)
    return sorted(" ".join(members) for members in clusters.values() if len(members) > 1)
