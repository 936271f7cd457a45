from scripts.corpora.running_text import detokenise, read_conllu_text, spoken_form

ROWS = """# newpar
1-2 don't SpaceAfter=No
1 do _
2 n't _
3 ! _

1 Go _
1.1 gone _
2 on _

# newpar id = 2
1 Yes SpaceAfter=No
2 . _
"""


def test_conllu_gives_its_text_with_offsets(tmp_path):
    rows = (line.split() if line[:1].isdigit() else None for line in ROWS.splitlines())
    lines = (
        "\t".join([*row[:2], *"_" * 7, row[2]]) if row else line
        for row, line in zip(rows, ROWS.splitlines(), strict=True)
    )
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    document = read_conllu_text(tmp_path / "a.conllu")
    assert document.text == "don't! Go on\n\nYes."
    assert document.sentences[:2] == (((0, 2), (2, 5), (5, 6)), ((7, 9), (10, 12)))
    assert document.paragraphs() == [["don't!", "Go on"], ["Yes."]]


def test_treebank_words_are_written_and_spoken():
    words = "`` Ann 's well - fed cat ( Tom ) is n't in the U.S. . ''"
    tags = "`` NNP POS RB HYPH VBN NN -LRB- NNP -RRB- VBZ RB IN DT NNP . ''"
    text = detokenise(words.split(), tags.split())
    assert text == "\"Ann's well-fed cat (Tom) isn't in the U.S.\""
    assert spoken_form(text) == "Ann's well-fed cat Tom isn't in the U.S"
