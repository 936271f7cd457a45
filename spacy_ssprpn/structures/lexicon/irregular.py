"""Lists the irregular verbs of English, without those that only add a prefix to another."""

# Lemma, past and participle. Of forms joined by a slash, the first is the usual one.
_TABLE = """
arise arose arisen, awake awoke awoken, be was/were been, bear bore borne/born, beat beat beaten,
begin began begun, bend bent bent, bet bet bet, bid bid/bade bid/bidden, bind bound bound,
bite bit bitten, bleed bled bled, blow blew blown, break broke broken, breed bred bred,
bring brought brought, build built built, burn burned/burnt burned/burnt, burst burst burst,
buy bought bought, cast cast cast, catch caught caught, choose chose chosen, cling clung clung,
come came come, cost cost cost, creep crept crept, cut cut cut, deal dealt dealt, dig dug dug,
dive dived/dove dived, do did done, draw drew drawn, dream dreamed/dreamt dreamed/dreamt,
drink drank drunk, drive drove driven, dwell dwelt dwelt, eat ate eaten, fall fell fallen,
feed fed fed, feel felt felt, fight fought fought, find found found, flee fled fled,
fling flung flung, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
forsake forsook forsaken,
freeze froze frozen, get got got/gotten, give gave given, go went gone, grind ground ground,
grow grew grown, hang hung hung, have had had, hear heard heard, hew hewed hewn, hide hid hidden,
hit hit hit, hold held held, hurt hurt hurt, keep kept kept, kneel knelt knelt, know knew known,
lay laid laid, lead led led, lean leaned/leant leaned/leant, leap leapt leapt,
learn learned/learnt learned/learnt, leave left left, lend lent lent, let let let,
lie lay lain, light lit lit, lose lost lost, make made made, mean meant meant, meet met met,
mow mowed mowed/mown, pay paid paid, plead pleaded/pled pleaded/pled, prove proved proved/proven,
put put put, quit quit quit, read read read, rid rid rid, ride rode ridden, ring rang rung,
rise rose risen, run ran run, say said said, see saw seen, seek sought sought, sell sold sold,
send sent sent, set set set, sew sewed sewn, shake shook shaken, shear sheared shorn,
shed shed shed, shine shone shone, shoot shot shot, show showed shown, shrink shrank shrunk,
shut shut shut, sing sang sung, sink sank sunk, sit sat sat, slay slew slain, sleep slept slept,
slide slid slid, sling slung slung, slink slunk slunk, slit slit slit,
smell smelled/smelt smelled/smelt, smite smote smitten, sneak sneaked/snuck sneaked/snuck,
sow sowed sown, speak spoke spoken, speed sped sped, spell spelled/spelt spelled/spelt,
spend spent spent, spill spilled/spilt spilled/spilt, spin spun spun, spit spat spat,
split split split, spoil spoiled/spoilt spoiled/spoilt, spread spread spread,
spring sprang sprung, stand stood stood, steal stole stolen, stick stuck stuck, sting stung stung,
stink stank stunk, strew strewed strewn, stride strode stridden, strike struck struck/stricken,
string strung strung, strive strove striven, swear swore sworn, sweep swept swept,
swell swelled swollen, swim swam swum, swing swung swung, take took taken, teach taught taught,
tear tore torn, tell told told, think thought thought, throw threw thrown, thrust thrust thrust,
tread trod trodden, wake woke woken, wear wore worn, weave wove woven, weep wept wept,
win won won, wind wound wound, wring wrung wrung, write wrote written
"""
_ROWS = [row.split() for row in _TABLE.split(",")]

# (lemma, Penn tag) -> the usual form
FORMS = {
    **{(lemma, "VBD"): past.partition("/")[0] for lemma, past, _ in _ROWS},
    **{(lemma, "VBN"): participle.partition("/")[0] for lemma, _, participle in _ROWS},
    **{("be", "VBZ"): "is", ("be", "VBP"): "are", ("be", "VBG"): "being", ("have", "VBZ"): "has"},
}
# form -> lemma
LEMMAS = {
    **{form: lemma for lemma, *forms in _ROWS for form in "/".join(forms).split("/")},
    **{form: lemma for (lemma, _), form in FORMS.items()},
    **dict.fromkeys(("am", "'m", "'re", "'s"), "be"),
    "'ve": "have",
}

_PREFIXES = (
    *("back", "be", "broad", "by", "co", "counter", "cross", "de", "dis", "down", "for", "fore"),
    *("in", "inter", "mis", "off", "out", "over", "par", "pre", "re", "sub", "un", "under", "up"),
    "with",
)
_SHORTEST_PART = 4


def prefixed(word: str) -> list[tuple[str, str]]:
    """Return the ways to cut a word after a prefix or hyphen, longest rest first."""
    cuts = [at for at in range(1, len(word) - 1) if word[:at] in _PREFIXES or word[at - 1] == "-"]
    return [(word[:at], word[at:]) for at in cuts]


def irregular_lemma(word: str) -> str | None:
    """Return the lemma of an irregular form with a prefix, like "unfroze" or "ghostwritten"."""
    # Without these limits "assembled" would end in "bled", and "exploit" in "lit".
    cuts = () if word.endswith("ed") else range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    for first, rest in [*prefixed(word), *((word[:at], word[at:]) for at in cuts)]:
        if LEMMAS.get(rest, "be") != "be":
            return first + LEMMAS[rest]
    return None
