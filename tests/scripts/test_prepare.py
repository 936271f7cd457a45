import pytest

from scripts.corpora.prepare import prepare
from scripts.corpora.prepare_prose import prepare_prose
from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.errors import SettingError


def skeleton(*sentences):
    return "\n".join(
        "".join(f"d 0 {index} [WORD] {tag} (NP*) - -\n" for index, tag in enumerate(tags.split()))
        for tags in sentences
    )


def conllu(*sentences):
    return "\n".join(
        "# text\n1-2\trange\n"
        + "".join(
            f"{index}\t{word}\t_\t_\t{word}\n" for index, word in enumerate(words.split(), start=1)
        )
        + "2.1\tempty\n"
        for words in sentences
    )


def frame_file(*texts):
    examples = "".join(
        f'<example><text>{text}</text><rel relloc="1">{text.split()[1]}</rel>'
        f'<arg type="ARG0" start="0" end="0">{text.split()[0]}</arg></example>'
        for text in texts
    )
    return f'<frameset><roleset id="go.01">{examples}</roleset></frameset>'


EWT = "propbank-release/data/google/ewt/email/00"
UD = "UD_English-EWT/not-to-release/sources/email"
MASC = "propbank-release/data/oanc/masc/written/00"
MASC_TREES = "masc/1/original-annotations/Penn_Treebank"
DOWNLOADS = {
    "propbank-release/docs/evaluation/ewt.train.txt": "email/00/a\nemail/00/absent\nemail/00/b\n",
    "propbank-release/docs/evaluation/ewt.dev.txt": "email/00/c.conllu\n",
    "propbank-release/docs/evaluation/ewt.test.txt": "",
    f"{EWT}/a.gold_skel": skeleton("NN VB", "NN VB", "UH", "A B C D E"),
    f"{UD}/a.conllu": conllu("Dogs bark", "One too many", "Hi", "A C D E F"),
    f"{EWT}/b.gold_skel": skeleton("UH"),
    f"{UD}/b.conllu": conllu("One", "Two"),
    f"{EWT}/c.gold_skel": skeleton("NN VB"),
    f"{UD}/c.conllu": conllu("Cats purr"),
    f"{MASC}/m.gold_skel": skeleton("UH", "DT NN", "NN -RRB-"),
    f"{MASC_TREES}/m.mrg": "( (CD 1))\n( (UH Oh)))\n( (NP (NN end)\n (-NONE- *) (-RRB- -RRB-)))\n",
    "propbank-frames/frames/go.xml": frame_file("Cats purr", "Cows moo", "Shares fell"),
    "treebank/combined/wsj_0001.mrg": "( (S (NNS Shares) (VBD fell)))",
    "conll2000/train.txt": "-LRB- ( O\nUp RB O\n\nDown RB O\n",
    "conll2000/test.txt": "Flat JJ O\n\nShares NNS O\nfell VBD O\n",
    "brown/ca01": "\n\t``/`` and/or/cc\n",
}


@pytest.fixture
def corpus(tmp_path, write):
    for name, content in DOWNLOADS.items():
        write(content, f"assets/downloads/{name}")
    write('{"version": 1, "sources": {}}', "assets/manifest.json")
    write("written/00/m\n", "assets/masc-dev.txt")
    write("", "assets/masc-test.txt")
    prepare(tmp_path / "assets", tmp_path / "corpus", print)
    return tmp_path / "corpus"


def texts(path):
    return [" ".join(sentence.words) for sentence in read_corpus(path)]


def test_joins_never_shift_words(corpus):
    assert texts(corpus / "ewt-train.spacy") == ["Dogs bark", "Hi"]
    assert texts(corpus / "ewt-dev.spacy") == ["Cats purr"]
    assert texts(corpus / "masc-dev.spacy") == ["Oh", "end )"]


def test_what_does_not_join_is_listed(corpus):
    assert (corpus / "left-out.txt").read_text().splitlines() == [
        "email/00/a: sentence 2 left out: 2 leaves, 3 words",
        "email/00/a: sentence 4 left out: its tags are shifted by one word",
        "email/00/absent: document left out, as it has no PropBank annotation",
        "email/00/b: document left out: 1 trees, 2 sentences",
        "written/00/m: sentence 2 left out: no tree has its tags",
    ]


def test_examples_avoid_the_evaluation_sets(corpus):
    assert texts(corpus / "frame-examples.spacy") == ["Cows moo"]


def test_raw_text_avoids_the_evaluation_sets(corpus):
    assert {path.stem: path.read_text() for path in (corpus / "raw").iterdir()} == {
        "ewt-train": "Dogs bark\nHi\n",
        "conll2000": "( Up\nDown\nFlat\n",
        "brown": '" and/or\n',
    }


@pytest.mark.parametrize("name", ["ewt-dev.spacy", "raw/brown.txt", "text/news.txt"])
def test_preparing_replaces_no_file_unasked(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(SettingError, match="--overwrite"):
        (prepare_prose if name.startswith("text") else prepare)(tmp_path, tmp_path, print)
