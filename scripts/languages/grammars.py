"""Describes the word orders and grammatical words that English sentences are rewritten with.

Each grammar is a rough sketch of one type of language. It need not give correct sentences, only
sentences in which a subject, an object or a clause is marked and placed as that type has it.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grammar:
    """Holds one type of language. The numbers are the chances that a change is made."""

    verb_final: float = 0.0
    verb_second: bool = False  # as in German, where only a main clause's finite verb is not last
    postpositions: bool = False
    modifiers_first: bool = False  # prepositional phrases stand before their noun and verb
    relatives_first: bool = False  # relative clauses stand before their noun, with no pronoun
    adjectives_last: bool = False
    clitics: bool = False  # object pronouns stand before their verb
    light_verbs: bool = False  # a verb's added word is the predicate, and the verb its particle
    articles: bool = True
    no_subject: float = 0.0  # for a pronoun
    late_subject: float = 0.0
    early_object: float = 0.0
    early_adjunct: float = 0.0
    reflexives: tuple[str, ...] = ()  # pronouns such as "se", which have no role
    script: str = r"▁[^\W\d_]{4,}"  # a pattern for the word pieces that replace content words
    replaced: float = 0.2  # of the content words
    # English words, and marks such as SUBJECT, with what may be written for them. A form that
    # starts with "-" is a suffix, "+" parts several words, and "0" is nothing. "-을/를" is 을 after
    # a consonant and 를 after a vowel.
    forms: dict[str, list[str]] = field(default_factory=dict)


def _forms(table: str) -> dict[str, list[str]]:
    """Read entries such as `in,at=で|に`."""
    entries = (entry.split("=") for entry in table.split())
    return {
        "," if word == "COMMA" else word: forms.split("|")
        for words, forms in entries
        for word in words.split(",")
    }


_JAPANESE = _forms("""
    SUBJECT=は|は|は|が|が|も INNER_SUBJECT=が OBJECT=を RECIPIENT=に MODIFIER=の ADJECTIVE=な|の|0
    PAST=し+た|し+た|し+まし+た|-っ+た|-ん+だ|-い+た|-え+た|-り+まし+た
    PRESENT=する|する|し+ます|し+て+いる|-る|-う|-える|-っ+て+いる|-り+ます
    PASSIVE=さ+れ+た|さ+れる|さ+れ+て+いる|-わ+れ+た|-え+られ+て+いる PASSIVE_RELATIVE=さ+れ+た
    LINKING=し+て|し|-っ+て|-ん+で|-り RELATIVE=し+た|する|-っ+た|-る ADVERB=に|0
    BEFORE_MODAL=する|-る NEGATED=し|-わ|-え INFINITIVE=する+こと+を|する+ため+に|する+よう
    COMPLEMENT=と|こと+を PREPOSITION=に|で|と of,'s,'=の in,at,on=で|に to,into=に|に|へ
    for=に|の+ため+に from=から with=と|で by=に|に+よっ+て as=と+し+て about=に+つい+て after=後
    before=前+に until=まで than=より during=中 like=よう+に that,whether=と if=ば|なら
    because,since=の+で|ため|から when,while=とき|際+に although,though=が and=と|や|、 or=か|や
    but=が|しかし not,n't,never=ない|ず can,could=できる will,would,'ll=0|だろう should,must=べき
    may,might=かも is,are,am,be,'m,'re=だ|です|で+ある was,were,been=だっ+た|でし+た i,me=私
    we,us=我々 you=あなた he,him=彼 she=彼女 they,them=彼ら it=それ this,these=この those=その
    my=私+の our=我々+の your=あなた+の his=彼+の her=彼女+の their,its=その also=また there=0
    COMMA=、 .=。 ``=「 ''=」
""")
_KOREAN = _forms("""
    SUBJECT=-은/는|-은/는|-은/는|-이/가|-이/가|-도|0 INNER_SUBJECT=-이/가|-이/가|-이/가|-은/는
    OBJECT=-을/를|-을/를|-을/를|-을/를|-도|0 RECIPIENT=-에게|-에 MODIFIER=-의|0
    ADJECTIVE=-한|-적인|0 ADVERB=-하게|-게|-히|-으로/로|0
    PAST=-었다/\u11bb다|-었다/\u11bb다|-었습니다/\u11bb습니다|-었어요/\u11bb어요|-었네요/\u11bb네요
    PRESENT=-는다/\u11ab다|-는다/\u11ab다|-습니다/\u11b8니다|-어요/요|-네요|-고+있다|-으세요/세요
    PASSIVE=-되었다|-됐다|-된다 PASSIVE_RELATIVE=-된|-되는 LINKING=-고|-고|-으며/며|-어서/서|-어/여
    RELATIVE=-은/\u11ab|-는|-는|-던|-을/\u11af BEFORE_MODAL=-을/\u11af NEGATED=-지
    INFINITIVE=-기|-기+위해|-도록|-으려고/려고|-는+것을
    COMPLEMENT=-고|0 PREPOSITION=-에|-으로/로|-에서 of,'s,'=-의|0 in,at,on=-에서|-에
    to,into=-에|-으로/로|-에게|-까지 for=-에|-을/를+위해 from=-에서|-부터 with=-과/와|-으로/로
    by=-에+의해|-으로/로 as=-으로/로 about=-에+대해 after=후|뒤 before=전에 until=-까지 than=-보다
    during=동안 like=-처럼 that,whether=-고 if=-면 because,since=-니|때문에 when,while=-면서|때
    although,though=-지만 and=-과/와|및 or=또는|-이나/나 but=하지만 not,n't,never=않다|않았다|못했다
    can,could,may,might=수+있다 will,would,'ll=것이다|예정이다 should,must=필요가+있다
    is,are,am,be,'m,'re=이다|있다 was,were,been=이었다|있었다
    i,me=나|저 we,us=우리 you=당신 he,him=그 she=그녀 they,them=그들 it=그것 this,these=이 those=그
    my=내 our=우리 your=당신의 his=그의 her=그녀의 their,its=그 also=또한 there=0
""")
_HINDI = _forms("""
    SUBJECT,INNER_SUBJECT=0|0|ने OBJECT=0|0|को RECIPIENT=को PAST=किया|की|दिया|0|0|0
    PRESENT=करता+है|करते+हैं|0 PASSIVE=किया+गया|की+गई LINKING=करने|कर|0 RELATIVE=किया|0
    PASSIVE_RELATIVE=किए+गए BEFORE_MODAL=कर|0 NEGATED=किया|0 INFINITIVE=करना|करने+के+लिए|0
    PREPOSITION=में|पर|से of,'s,'=का|की|के in,into=में at,on=पर to=को for=के+लिए from,than=से
    with=के+साथ|से by=द्वारा as=के+रूप+में about=के+बारे+में after=के+बाद before=से+पहले until=तक
    that=कि if=अगर because=क्योंकि when=जब and=और or=या but=लेकिन not,n't,never=नहीं
    can,could=सकता+है will,would,'ll=0 should,must=चाहिए is,am,be=है are=हैं was=था were=थे
    i,me=मैं we,us=हम you=आप he,him,she=वह they,them=वे it,this=यह which,who=जो also=भी .=।
""")
_CHINESE = _forms("""
    MODIFIER,RELATIVE_END=的 ADJECTIVE=的|0 PAST=了|0|0 PREPOSITION=在|於|对 of=0 's,'=的
    in,at,on=在|於 to,into=到|向 for=为|為 from=从|從 with=与|與 by=由|被 as=作为|以 that=0 if=如果
    because,since=因为|由於 when=当 and=和|及|並 or=或 but=但 not,n't,never=不|没有
    can,could=可以|能 will,would,'ll=将|會 should,must=应该 is,are,am,be,was,were,been,'m,'re=是
    i,me=我 we,us=我们 you=你 he,him=他 she=她 they,them=他们 it=它 this,these=这 those=那 my=我+的
    his=他+的 their,its=其 also=也 COMMA=， .=。
""")
_HAN = "(?!的)[\u4e00-\u9fff]{1,3}(?<![的了])"
# A Korean piece must have no ending of its own.
_HANGUL = "▁[\uac00-\ud7a3]{1,3}(?<![을를이가은는의에로다한된고게서며할던요])"
_NEARLY_ALL = 0.95
_HEAD_FINAL = {
    "verb_final": 1.0,
    "postpositions": True,
    "modifiers_first": True,
    "articles": False,
    "early_object": 0.08,
    "early_adjunct": 0.4,
}


def _head_final(**settings: object) -> Grammar:
    return Grammar(**_HEAD_FINAL | settings)  # type: ignore[arg-type]


# Each grammar comes with its share of the rewritten sentences.
GRAMMARS: dict[str, tuple[float, Grammar]] = {
    "japanese": (
        0.17,
        _head_final(
            relatives_first=True,
            no_subject=0.7,
            script=f"{_HAN}|[\u30a1-\u30fc]{{3,}}",
            replaced=_NEARLY_ALL,
            forms=_JAPANESE,
        ),
    ),
    "korean": (
        0.15,
        _head_final(
            relatives_first=True,
            no_subject=0.7,
            script=_HANGUL,
            replaced=_NEARLY_ALL,
            forms=_KOREAN,
        ),
    ),
    "hindi": (
        0.08,
        _head_final(
            no_subject=0.2,
            script="▁[\u0900-\u0963]{3,}",
            replaced=_NEARLY_ALL,
            forms=_HINDI,
            light_verbs=True,
        ),
    ),
    "verb-final": (0.07, _head_final(relatives_first=True, no_subject=0.5)),
    "chinese": (
        0.07,
        Grammar(
            modifiers_first=True,
            relatives_first=True,
            articles=False,
            no_subject=0.3,
            early_adjunct=0.2,
            script=_HAN,
            replaced=_NEARLY_ALL,
            forms=_CHINESE,
        ),
    ),
    "germanic": (
        0.16,
        Grammar(
            verb_second=True,
            early_object=0.12,
            early_adjunct=0.3,
            reflexives=("sich", "zich", "sig"),
        ),
    ),
    "romance": (
        0.2,
        Grammar(
            adjectives_last=True,
            clitics=True,
            no_subject=0.6,
            late_subject=0.2,
            early_adjunct=0.1,
            reflexives=("se", "se", "si"),
        ),
    ),
    "free": (
        0.1,
        Grammar(
            verb_final=0.15,
            articles=False,
            no_subject=0.4,
            late_subject=0.25,
            early_object=0.15,
            reflexives=("se", "się", "sa"),
            early_adjunct=0.3,
        ),
    ),
}
