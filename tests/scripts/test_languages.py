from scripts.corpora import languages
from spacy_ssprpn.annotations.printing.brackets import bracket_string


def test_greynir_s_leaves_with_spaces_become_words(tmp_path, write):
    tree = "( (S0 (NP (person Anna Björk (lemma Anna))) (VP (so kom (lemma koma)))))"
    write(tree, "greynir/testset/psd/a.gld")
    ((sentence,),) = languages.read_greynir(tmp_path, "test")
    wanted = "(S0 (NP (person Anna) (person Björk)) (VP (so kom)))"
    assert bracket_string(sentence.words, sentence.tree) == wanted


def test_keyaki_s_splits_share_out_its_documents(tmp_path, write):
    for number in range(16):
        write(f"( (IP-MAT (N 猫{number})) (ID 1))", f"keyaki/treebank/{number:02}.psd")
    splits = [list(languages.read_keyaki(tmp_path, split)) for split in ("train", "dev", "test")]
    assert list(map(len, splits)) == [13, 1, 2]
    assert len({document[0].words for split in splits for document in split}) == 16


def test_icepahc_s_words_and_clauses_are_joined_again(tmp_path, write):
    write(
        "( (IP-MAT (N-N Hús$-hús) (D-N $ið-hinn) (VBDI brann-brenna)) (ID 1))\n"
        "( (IP-MAT (CONJ og-og) (VBDI féll-falla) (. .-.)) (ID 2))",
        "icepahc/finished/a.psd",
    )
    assert list(languages.read_icepahc_words(tmp_path)) == [["Húsið", "brann", "og", "féll", "."]]


def test_wikipedia_s_bracketed_parts_are_left_out(tmp_path, write):
    write("# S-ID:1 括弧削除\n猫は動物。\n# S-ID:2 括弧始:（\nねこ\n", "ja-wikipedia/org/a/b.org")
    assert list(languages.read_japanese_wikipedia(tmp_path)) == ["猫は動物。"]
