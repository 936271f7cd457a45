"""Lists the ways in which words get misspelt, and how likely each is.

A confusion turns a piece of the intended word into a piece of the written one. "^" and "$" stand
for a word's start and end. Its cost is minus the log of its probability in a misspelt word.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from string import ascii_lowercase as LETTERS

from spacy_ssprpn.adut.respelling.candidates import OLD, SCANNING, TYPING

Confusion = tuple[str, str, float]  # meant, written, cost

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiouy"
# "a>b" writes b for a, and "a=b" also a for b. Each string of them has its cost.
_BY_EAR = {
    4.0: "c=s c=k s=z f=ph c=ck g=j ee=ea ie=ee ee=e sh=ch ti>si ti>sh ci>sh ou>o ou=ow ght>t '>",
    5.5: "m=n d=t b=p f=v ks=x cc>x que>k ght>te au=o wh=w ai>e sc>ss ue=ew",
}
_SCANNED = {
    2.0: "m>rn l>1 l>I s>f s>ſ e>c o>0 h>b i>l d>cl w>vv fi>ﬁ fl>ﬂ ff>ﬀ ffi>ﬃ ffl>ﬄ",
    3.0: "rn>m c>e l>i i>1 u=n h>li b>h t>f cl>d s>5 a>o e>o t>l n>ri m>in l>| m>nn i>I u>ii",
    4.0: "f>t f>s l>t g>q g>9 b>6 o>a o>c o>e o>O y>v v>y u=v a>e e>a a>s a>u n>h h>n h>k k>h i>j "
    "i>! l>! in>m ni>m m>ni m>iu n>ii li>h ri>n r>t t>r t>i i>t s>8 s>$ s>S z>2 k>lc k>lt d>ol "
    "b>lo h>ii r>i c>o q>g g>y l>j j>i fi>h fi>n fl>h w>uu w>v ll>U ll>H il>U a>@ a>4 e>3 t>7 "
    "t>1 b>8 a>ci c>( p>q f>l r>n ti>h ll>u rr>n vv>w g>8 s>a m>rri n>m",
}
_OLD = {
    1.5: "v>u ^u>^v y$>ie$ $>e$ ^j>^i s>ſ",
    2.5: "u>v j>i i>y w>vv l$>ll$ s$>se$ ed$>'d$ c$>ck$ c>cke",
    3.5: "y>i y>ie s$>es$ ed$>d$ ed$>t$ ed$>'t$ w>uu s>f or>our an>aun ee>ie ie>ei ea>e ea>ee "
    "e>ea e>ee ou=ow o>oo oo>o oo>ou u>ou er$>re$ ti>ci ^en>^in ^in>^en ew>ue ue$>ew$ c>k "
    "ce$>se$ se$>ce$ c>que i>ie i>j ai>ay ai>ey oa>o z>s e$>$ s>eth es>eth",
}


def confusion_table() -> dict[str, dict[str, dict[str, float]]]:
    """Return for each kind of error, and each written piece, the cost of each intended piece."""
    doubled = [(c, f"{c}{c}e", 3.0) for c in "bdglmnprt"]
    doubled += [(*pair, 4.0) for c in "dfglmnprst" for pair in ((c, c + c), (c + c, c))]
    kinds = {
        TYPING: [*_slips(), *_listed(_BY_EAR)],
        SCANNING: list(_listed(_SCANNED)),
        OLD: [*_listed(_OLD), *doubled],
    }
    table = {}
    for kind, confusions in kinds.items():
        costs: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for meant, written, cost in sorted(confusions, key=lambda each: -each[2]):
            costs[written][meant] = round(cost, 1)
        table[kind] = dict(costs)
    return table


def _listed(groups: dict[float, str]) -> Iterator[Confusion]:
    for cost, group in groups.items():
        for entry in group.split():
            meant, written = entry.replace("=", ">").split(">")
            yield meant, written, cost
            if "=" in entry:
                yield written, meant, cost


def _slips() -> Iterator[Confusion]:
    """Yield a typist's slips: a letter dropped, doubled, added, swapped or mis-hit."""
    places = {
        key: (row, column + row / 3)
        for row, keys in enumerate(_KEYBOARD)
        for column, key in enumerate(keys)
    }
    for letter in LETTERS:
        yield letter, "", 3.0
        yield letter, 2 * letter, 3.2
        yield 2 * letter, letter, 2.3
        yield "", letter, 5.8 if letter in "aeis" else 6.8
    for meant, written in product(LETTERS, repeat=2):
        if meant != written:
            is_near = math.dist(places[meant], places[written]) < 1.5
            are_vowels = meant in _VOWELS and written in _VOWELS
            yield meant, written, 4.5 if is_near else 5.0 if are_vowels else 6.8
            yield meant + written, written + meant, 3.0
            if is_near:
                yield meant, meant + written, 5.5
                yield meant, written + meant, 5.5
    yield from (("n't", "'nt", 2.0), ("n't", "'t", 3.0), ("'", ";", 3.0))
