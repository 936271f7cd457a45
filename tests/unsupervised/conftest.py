import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from scripts.__main__ import app as scripts_app
from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.cli import build_app
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

PRESETS = Path(__file__).parents[2] / "configs" / "unsupervised"
NOUNS = "cat dog bird fox girl boy horse cow hen goat owl bear".split()  # noqa: SIM905


def _toy_sentence(chance):
    words, tags, brackets = [], [], []

    def word(tag, choices):
        words.append(chance.choice(choices))
        tags.append(tag)

    def phrase(label, *parts):
        start, index = len(words), len(brackets)
        for part in parts:
            part()
        brackets.insert(index, Bracket(start, len(words), label))

    def noun_phrase():
        adjective = [lambda: word("JJ", ["old", "red", "shy"])] * (chance.random() < 0.3)
        phrase("NP", lambda: word("DT", ["the", "a"]), *adjective, lambda: word("NN", NOUNS))

    def verb_phrase():
        phrase("VP", lambda: word("VBD", ["saw", "fed", "met", "bit"]), noun_phrase)

    def place():
        phrase("PP", lambda: word("IN", ["near", "with"]), noun_phrase)
        word(",", [","])

    phrase(
        "S", *[place] * (chance.random() < 0.3), noun_phrase, verb_phrase, lambda: word(".", ".")
    )
    return Sentence(tuple(words), Tree(tuple(tags), tuple(brackets)))


@pytest.fixture(scope="session")
def toy_language():
    chance = random.Random(0)
    return [_toy_sentence(chance) for _ in range(200)]


@pytest.fixture(scope="session")
def presets():
    return PRESETS


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory, toy_language):
    folder = tmp_path_factory.mktemp("toy")
    text, train, dev = folder / "text.txt", folder / "train.spacy", folder / "dev.spacy"
    text.write_text("".join(" ".join(s.words) + "\n" for s in toy_language[:170]))
    write_corpus(train, [toy_language[:170]])
    write_corpus(dev, [toy_language[170:]])
    return SimpleNamespace(text=text, train=train, dev=dev)


@pytest.fixture(scope="session")
def smoke(toy_files):
    """Makes the command line of the smoke preset, on the toy language and in a given folder."""
    app = build_app()

    class Smoke:
        def __init__(self, folder, config=PRESETS / "smoke.cfg"):
            self.folder, self.config = folder, config

        def arguments(self, command, *options, settings=()):
            fixed = [
                f"run.folder={self.folder}",
                "run.device=cpu",
                f'text.paths=["{toy_files.text.as_posix()}"]',
                f"report.train={toy_files.train}",
                f"report.dev={toy_files.dev}",
            ]
            overrides = [f"--set={setting}" for setting in (*fixed, *settings)]
            return [command, str(self.config), *map(str, options), *overrides]

        def __call__(self, command, *options, settings=()):
            arguments = self.arguments(command, *options, settings=settings)
            is_script = command in ("unsupervised-report", "benchmark-teachers")
            program = scripts_app if is_script else app
            result = CliRunner().invoke(program, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            return result.output

        def trees(self):
            found = self.folder.glob("teachers/*/trees.jsonl")
            return {path.parent.name: path.read_text() for path in found}

    return Smoke


@pytest.fixture(scope="session")
def _taught_folder(smoke, tmp_path_factory):
    run = smoke(tmp_path_factory.mktemp("taught"))
    run("train-teachers")
    return run.folder


@pytest.fixture
def taught(smoke, _taught_folder, tmp_path_factory):
    """A copy, since a run remembers what each command was given."""
    return smoke(shutil.copytree(_taught_folder, tmp_path_factory.mktemp("copy") / "run"))
