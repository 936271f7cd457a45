import pytest

from spacy_ssprpn.annotations.readers.brackets import read_trees

PLAIN = "(S (NP (N tea)) (V boils))"


def read(write, text, name="corpus"):
    return list(read_trees(write(text, name)))


@pytest.mark.parametrize(
    "text",
    [
        f"%% a note (with brackets\n# another )\n{PLAIN} %% and one after",
        f"/* over\ntwo (lines) */ {PLAIN}\n/~*\ntea boils\n*~/",
        f"<DOC>\n<DOCID>CHTB_1</DOCID>\n<S ID=1>\n( {PLAIN} )\n</S>\n</DOC>",
        f"<S ID=1>{PLAIN}</S>",
        f"17\t{PLAIN}",
        f"doc.1 {PLAIN}",
        f"tea boils\t{PLAIN}",
        f"(VROOT {PLAIN})",
        f"( (CAPTION (CIT {PLAIN})) )",
        f"( (CODE <P_1>))\n( {PLAIN} (ID BOOK,1.1))",
        f"( (META (ID-CORPUS 1) (URL a.is) (COMMENT )) {PLAIN})",
        "(S (NP (N (tea))) (V boils))",
        "(S (NP (N (tea))) (NP (*)) (V (boils)))",
        "(S (NP (N tea (lemma te) (exp_seg t-ea))) (V boils (lemma boil)))",
        "(S (NP (N-HD##lem=tea|case=nom## tea)) (V##_## boils))",
        "(S (NP;{TEA} (N;*SBJ* tea)) (NP *T*-1) (SBAR (WHNP-1 0)) (V boils))",
        "( (S (NP (N tea)) (CONJ *) (C 0) (P (CODE {gap})) (P *を*) (V boils)) (ID 1))",
        "( (S (NP (N tea-tea)) (V boils-boil)) (ID 1))",
        "(S\u00a0(NP\u00a0(N\u00a0tea))\n\u00a0\u00a0(V boils))",
    ],
)
def test_every_dialect_gives_the_plain_tree(write, text):
    assert read(write, text) == read(write, PLAIN)


@pytest.mark.parametrize(
    "text, words",
    [
        ("(S (N ấm  nước) (CD 5\u200a%))", ("ấm nước", "5\u200a%")),
        ("(S (NNP (New Delhi)) (VB (grew)) (Z (.)))", ("New Delhi", "grew", ".")),
        ("(S (SYM *) (NN *P) (UH *sigh*) (CD 0) (CODE -LRB-))", ("*", "*P", "*sigh*", "0", "(")),
        ("( (IP-MAT (NUM 0) (SYM *) (ADJ well-known)) (ID 1))", ("0", "*", "well-known")),
        ("( (FRAG (ADJ well-known)) (ID 1))", ("well-known",)),
        ("( (META (N-N A<dash/>B-ab) (, ---)) (ID 1))", ("A-B", "-")),
        ("(S (PU () (N a) (PU )))", ("(", "a", ")")),
        (r"(S (grm \( (lemma \()) (grm &#41;) (grm \)))", ("(", ")", ")")),
        (r"(S (SYM \) (`` `) (# #))", ("\\", "`", "#")),
        ('(S ($( ") (NN a))', ('"', "a")),
    ],
)
def test_words_that_look_like_markup_stay(write, text, words):
    assert [sentence.words for sentence in read(write, text)] == [words]


def test_function_tags_may_follow_a_star(write):
    (sentence,) = read(write, "(S (NP*SU (N tea)) (VP-PRD=2 (V boils)))")
    assert [bracket.label for bracket in sentence.tree.brackets] == ["S", "NP", "VP"]
    assert sentence.tree.functions == ((), ("SU",), ("PRD",))


def test_a_psd_file_is_historical_without_other_marks(write):
    (sentence,) = read(write, "( (FRAG (C 0) (N tea)))", "book.psd")
    assert sentence.words == ("tea",)
