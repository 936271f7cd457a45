"""Markup is no part of a sentence, with our tokeniser and with spaCy's."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

import spacy_ssprpn
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.pipeline.inputs.passages import Passage
from spacy_ssprpn.pipeline.sentences.finding import find_sentences
from spacy_ssprpn.pipeline.sentences.splitters import LearnedSplitter
from spacy_ssprpn.pipeline.sentences.tokeniser import CONFIG

OURS, SPACYS = spacy.blank("en", config=CONFIG), spacy.blank("en")
either = pytest.mark.parametrize("nlp", [OURS, SPACYS], ids=["ours", "spaCy's"])


def sentences(doc):
    return [each.text(0, len(each)) for each in find_sentences(doc, LearnedSplitter())]


@either
@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("They did <i>not</i> pay.", "They did not pay."),
        ('<P>A <a href="/x?a=1&amp;b=2" title="a > b">shop</a>, too.</P>', "A shop, too."),
        ("<b>W</b>e un<em>did</em> it<!-- soon -->.", "We undid it."),
        ("<h1>Hours</h1> <ul><li>Monday</li> <li>Friday</li></ul>", "Hours|Monday|Friday"),
        ("Go on. <script>if (a<b) { x = 1. }</script> It works.", "Go on.|It works."),
        ("A <x-note>new</x-note> <img src=a.png alt=''/>tag", "A new tag"),
        ("AT&amp;T didn&#39;t say &quot;no&#x22;&hellip;", 'AT&T didn\'t say "no"…'),
        ("We didn&amp;#39;t use &lt;b&gt; or R&D;", "We didn't use <b> or R&D;"),
        ("It is ***so** good* and _quite_ ~~old~~ __new__.", "It is so good and quite old new."),
        ("Run `a*b_c <i>` or ``make``.", "Run a*b_c <i> or make."),
        ('See [the *old* map](http://a.org/x_(y) "Map") ![a](b.png)now.', "See the old map now."),
        ("Read [the guide][1] first.", "Read the guide first."),
        ("It flooded[7] the town [2, 3]. It fell.[a][citation needed]",
         "It flooded the town.|It fell."),
        ("It fell.[[3]](#n3) We left.<sup>4</sup> So did they.⁵", "It fell.|We left.|So did they."),
        ("The board ap-\nproved a well-\r\n known Anglo-\nFrench plan.",
         "The board approved a well-known Anglo-French plan."),
        ("We saw Wash-\nington and a state-of-\nthe-art lab.",
         "We saw Washington and a state-of-the-art lab."),
        ("Our day-to-\nday plan was ap-\n\n\fproved.", "Our day-to-day plan was approved."),
        ('It fell<sup class="reference"><a href="#n">&#91;12&#93;</a></sup> in May.',
         "It fell in May."),
        ("Sleep matters¹ and so does food.³,⁴ We agree.",
         "Sleep matters and so does food.|We agree."),
        ("Rome[a] fell[when?] to [[Goths|them]].<ref>Gibbon, 1776.</ref> '''It''' rose.",
         "Rome fell to them.|It rose."),
        ("<p>One fell<p>Two <i>rose", "One fell|Two rose"),
        ("## What the board did with the\nmoney is unknown.",
         "What the board did with the|money is unknown."),
        ("> The board did\n> not pay.", "The board did\n not pay."),
        ("We use **.NET**, un**believ**ably, and [edit](/x 'y') it.",
         "We use .NET, unbelievably, and edit it."),
    ],
)  # fmt: skip
def test_markup_is_left_out(nlp, text, plain):
    doc = nlp(text)
    assert doc.text == text
    assert "|".join(sentences(doc)) == plain


@either
@pytest.mark.parametrize(
    "text",
    [
        "If a < b and c > d, or a<b and c>d, then 2 * 3 is not 2*3*4.",
        "Use List<T> or <ann@example.org> for snake_case_names in *.txt and *.md files.",
        "As shown in [7], x[1] lies in [0, 1] and [t]he rest [sic] does not.",
        "``Well,'' she said, ``I didn`t and can`t pay Smith & Sons for 5 km².''",
        "[1] Both pre-\nand post-war prices (*) rose (*).",
        "When a<b>c holds, Vec<B> and the <p> element or <title> stay.",
        "We get (a+b)*c*(d+e), (x)**2 + (y)**2 and (a+b)² for 5 metres².",
        "Call f(*args, **kwargs) or g(*a) with int *a, *b and a*b.",
        "Edit __init__.py and obj.__dict__ at http://a.org/_x_/b >_< ^_^ now.",
        "Enter: <a number> if (a)<b and c>d.",
        "That ****ing fool is a f***.",
        "We follow [4], and the list [1, 2] is x[1][2]. However, [6] differs.",
        "Both two-\nversus three-way tests had p\n> 0.05.",
    ],
)
def test_what_only_looks_like_markup_stays(nlp, text):
    assert " ".join(sentences(nlp(text))).split() == text.split()


def test_given_words_are_never_markup():
    words = ("Use", "<b>", "&amp;", "[7]")
    assert [each.words for each in find_sentences(Doc(OURS.vocab, list(words)))] == [words]
    line = Passage("in.conllu", 1, " ".join(words), list(words)).make_doc(OURS)
    assert [each.words for each in find_sentences(line)] == [words]


def test_other_languages_lose_their_markup_too():
    doc = spacy.blank("de")("<p>Das ist z.B. <b>gut.</b></p> <p>Ja &amp; nein</p>")
    assert [each.words for each in find_sentences(doc)] == [
        ("Das", "ist", "z.B.", "gut", "."),
        ("Ja", "&", "nein"),
    ]


PIECES = [
    *"*_`[]()<>&-\n .",
    "\n\n",
    "We",
    "ran",
    "n't",
    "<b>",
    "</b>",
    "<p>",
    "&#39;",
    "[7]",
    "](u)",
    *("# ", "\n> ", "[[", "]]", "'''", "¹", "<sup>", "</sup>"),
]


@either
@given(text=st.lists(st.sampled_from([*PIECES, "&nbsp;", "&shy;", "e\u0301", "，"])).map("".join))
def test_words_keep_their_order_and_are_found_again(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    found = find_sentences(doc, LearnedSplitter())
    edges = [
        at for each in found for word in zip(each.starts, each.ends, strict=True) for at in word
    ]
    assert edges == sorted(edges)
    assert [(each.words, each.is_stored) for each in marked_sentences(doc[:])] == [
        (each.words, each.is_stored) for each in found
    ]
    for each in found:
        assert "".join(each.text(0, len(each)).split()) == "".join("".join(each.words).split())


def test_the_analysis_is_that_of_the_plain_text_at_the_users_offsets():
    nlp = spacy_ssprpn.load(device="cpu")
    text = "<p>The <b>old</b> driver didn&#39;t <i>see</i> the *red* sign.[7]</p><hr>"
    doc, plain = nlp(text), nlp("The old driver didn't see the red sign.")
    assert doc._.trees == plain._.trees
    assert list(map(str, doc._.triples)) == list(map(str, plain._.triples))
    (event,) = doc._.events
    assert event.negated and event.predicate.idx == text.index("see")
    assert (event["ARG0"].text, event["ARG0"].span.text) == (
        "The old driver",
        "The <b>old</b> driver",
    )
    for saved in (
        Doc(nlp.vocab).from_json(doc.to_json(["ssprpn"])),
        doc[:].as_doc(copy_user_data=True),
    ):
        assert saved._.events == [event]
    assert nlp("<hr> <!-- nothing -->")._.trees == []
