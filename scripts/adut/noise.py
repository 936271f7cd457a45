"""Spoils gold sentences as typists, scanners and old printers would, to measure `respell` on."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase

from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.spelling import Spelling

Spoil = Callable[[str, random.Random], str]

_NO_SPACE = "\0"
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Each is a pattern and its replacement. They were written apart from the speller's own table.
_SCANNING = (
    "m rn,m rn,rn m,l 1,l 1,l I,l i,i l,i 1,s f,s f,s 5,e c,e c,c e,o 0,o 0,h b,h li,d cl,u n,n u,"
    "w vv,t f,a o,g q,b h,y v,n ri,t l,e o,r x,p jp"
)
_OLD = (
    r"(?<=.)v(?=.) u,^u v,j i,y$ ie,(?<=[^aeiusy])$ e,^she$ shee,(?<=.)i(?=[^aeo]) y,^w vv,"
    r"(?<=[au])l$ ll,ss$ sse,ic$ ick,(?<=[^e])ed$ 'd,s(?=.) ſ,ou ow,"
    r"(?<=[^aeiou][aiu])([nrt])$ \1\1e"
)


def mistype(word: str, chance: random.Random) -> str:
    """Drop, double, swap, add or mis-hit a letter, and now and then another."""
    at = chance.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    near = [
        key
        for row, keys in enumerate(_KEYBOARD)
        if (column := keys.find(letter.lower())) >= 0
        for others in _KEYBOARD[max(row - 1, 0) : row + 2]
        for key in others[max(column - 1, 0) : column + 2]
    ]
    hit = chance.choice(near if near and chance.random() < 0.7 else ascii_lowercase)
    slips = [tail, letter + letter + tail, tail[:1] + letter + tail[1:], hit + tail]
    word = head + chance.choices([*slips, letter + hit + tail], [3, 3, 3, 3, 1])[0]
    return mistype(word, chance) if chance.random() < 0.05 else word


def _by_rules(rules: str) -> Spoil:
    pairs = [rule.split(" ") for rule in rules.split(",")]

    def spoil(word: str, chance: random.Random) -> str:
        for _ in range(chance.choices([1, 2], [4, 1])[0]):
            found = [(match, new) for old, new in pairs for match in re.finditer(old, word)]
            if found:
                match, new = chance.choice(found)
                word = word[: match.start()] + match.expand(new) + word[match.end() :]
        return word

    return spoil


def misplace_space(word: str, chance: random.Random) -> str:
    """Split a long word, or else mark a word as run into the next one."""
    if len(word) > 5 and chance.random() < 0.5:
        at = chance.randrange(2, len(word) - 1)
        return f"{word[:at]} {word[at:]}"
    return word + _NO_SPACE


# Each kind of noise, and the share of all words that it spoils.
NOISES: dict[str, tuple[Spoil, float]] = {
    "clean": (mistype, 0.0),
    "typing": (mistype, 0.10),
    "scanning": (_by_rules(_SCANNING), 0.12),
    "old": (_by_rules(_OLD), 0.12),
    "spacing": (misplace_space, 0.04),
}


def spoilt(sentences: Sequence[Sentence], noise: str, seed: int = 0) -> list[Sentence]:
    """Spoil some words of three letters or more, and move the gold analyses onto the result."""
    (spoil, share), chance = NOISES[noise], random.Random(seed)
    texts = [list(sentence.words) for sentence in sentences]
    places = [(words, at) for words in texts for at, word in enumerate(words) if _can_spoil(word)]
    chance.shuffle(places)
    wanted = round(share * sum(map(len, texts)))
    for words, at in places:
        if wanted and (new := spoil(words[at], chance)) != words[at]:
            words[at], wanted = new, wanted - 1
    return list(map(_written_as, sentences, texts))


def _can_spoil(word: str) -> bool:
    return len(word) > 2 and word.isalpha()


def _written_as(gold: Sentence, spoilt_words: Sequence[str]) -> Sentence:
    written, intended = list[str](), list[str]()
    for word, meant in zip(spoilt_words, gold.words, strict=True):
        if written and written[-1].endswith(_NO_SPACE) and word.isalpha():
            written[-1] += word
            intended[-1] += f" {meant}"
        else:
            parts = [word] if word == meant else word.split()
            written += parts
            intended += [meant, *[""] * (len(parts) - 1)]
    spelling = Spelling(tuple(word.replace(_NO_SPACE, "") for word in written), intended)
    tree = gold.tree and spelling.written_tree(gold.tree)
    frames = gold.frames and tuple(spelling.written_frames(gold.frames))
    return replace(gold, words=spelling.written, tree=tree, frames=frames)
