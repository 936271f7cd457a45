import shutil
from dataclasses import replace

import pytest
import spacy

from scripts.commands.bundle import bundle
from spacy_ssprpn.adut.fitting.setup import read_labels
from spacy_ssprpn.annotations.corpus import read_corpus, write_corpus
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.models.storage import Folder
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree
from spacy_ssprpn.training.distillation import run as labelling
from spacy_ssprpn.training.distillation.shards import ShardFolder
from spacy_ssprpn.training.evaluation import evaluate_pipeline
from spacy_ssprpn.training.reporting import model_score


@pytest.fixture
def text(toy_treebank, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD_WORDS", 10)
    path = tmp_path / "text.txt"
    path.write_text("\n\n".join(" ".join(sentence.words) for sentence in 3 * toy_treebank))
    return path


def labelled(folder):
    return [s for path in sorted(folder.glob("*.spacy")) for s in read_corpus(path)]


def test_from_teacher_to_bundle(run, configs, tiny_settings, teacher, text, toy_treebank, tmp_path):
    labels, student, one = tmp_path / "labels", tmp_path / "student", tmp_path / "one.spacy"
    run("label", teacher, text, "-o", labels)
    # The student has one gold sentence, so it knows the others from the teacher alone.
    write_corpus(one, [toy_treebank[:1]])
    mix = {"paths.train": str(one), "paths.extra": [str(labels)], "schedule.extra_share": 0.5}
    run("train", configs / "english.cfg", "-o", student, **tiny_settings | mix)
    run("quantise", student, tmp_path / "small")
    bundle(str(student), tmp_path / "bundle")

    nlp = spacy.load(tmp_path / "small")
    parser, labeller = (pipe.network for _, pipe in nlp.pipeline)
    assert parser.encoder.frozen and parser.encoder is labeller.encoder
    scores = evaluate_pipeline(nlp, [toy_treebank])
    assert scores["labelled bracket F1 (EVALB)"] == scores["role F1, end to end"] == 100
    for model in (Parser, Labeller):
        assert model_score(model.from_files(Folder(tmp_path / "bundle")), toy_treebank) == 100


def test_a_teacher_saved_in_float_labels_in_one_encoder_pass(teacher):
    _, parser, labeller = labelling._load_teacher.__wrapped__(str(teacher))
    assert parser.get().encoder.frozen and parser.get().encoder is labeller.get().encoder


def test_a_limit_cuts_the_longer_text_and_processes_change_nothing(run, teacher, text, tmp_path):
    (tmp_path / "short.txt").write_text("Bob woke .")
    for processes in ("1", "2"):
        options = ["-o", tmp_path / processes, "--words", "20", "--processes", processes]
        run("label", teacher, text, tmp_path / "short.txt", *options)
    sentences = labelled(tmp_path / "1")
    assert ("Bob", "woke", ".") in [sentence.words for sentence in sentences]
    assert 20 <= sum(map(len, sentences)) < len(text.read_text().split())
    assert labelled(tmp_path / "2") == sentences


def test_labelling_resumes_and_keeps_finished_shards(run, teacher, text, tmp_path, monkeypatch):
    run("label", teacher, text, "-o", tmp_path / "whole")
    complete, calls = labelling.complete, []

    def killed_once(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise InterruptedError
        return complete(*arguments)

    monkeypatch.setattr(labelling, "complete", killed_once)
    with pytest.raises(InterruptedError):
        run("label", teacher, text, "-o", tmp_path / "cut")
    with pytest.raises(InputError, match="has not finished"):
        ShardFolder(tmp_path / "cut").source(1.0, 0)
    run("label", teacher, text, "-o", tmp_path / "cut")
    assert labelled(tmp_path / "cut") == labelled(tmp_path / "whole")
    assert len(calls) == 1 + len(list((tmp_path / "whole").glob("*.spacy")))


def test_labels_of_other_text_are_neither_reused_nor_replaced(run, teacher, text, tmp_path):
    run("label", teacher, text, "-o", tmp_path / "labels")
    text.write_text("Ann slept .")
    with pytest.raises(SettingError, match="another teacher, text or size"):
        run("label", teacher, text, "-o", tmp_path / "labels")
    run("label", teacher, text, "-o", tmp_path / "labels", "--overwrite")
    assert [sentence.words for sentence in labelled(tmp_path / "labels")] == [("Ann", "slept", ".")]


def test_held_out_sentences_are_left_out(run, teacher, text, toy_treebank, tmp_path):
    write_corpus(tmp_path / "dev.spacy", [toy_treebank[:1]])
    run("label", teacher, text, "-o", tmp_path / "labels", "--held-out", tmp_path / "dev.spacy")
    found = {sentence.words for sentence in labelled(tmp_path / "labels")}
    assert found and toy_treebank[0].words not in found


def test_gold_trees_stay_and_each_of_their_verbs_gets_a_frame(run, teacher, tmp_path):
    tree = Tree(("NNP", "VBD", "VBZ"), (Bracket(0, 3, "S"),), (("HLN",),))
    write_corpus(tmp_path / "trees.spacy", [[Sentence(("Ann", "blorked", "the"), tree)]])
    run("label", teacher, tmp_path / "trees.spacy", "-o", tmp_path / "labels")
    (sentence,) = labelled(tmp_path / "labels")
    assert sentence.tree == tree
    assert {(1, ""), (2, "")} <= {(frame.predicate, frame.roleset) for frame in sentence.frames}


@pytest.mark.parametrize("epochs", [1, 3, 7])
def test_the_epochs_portions_cover_the_shards_once(tmp_path, epochs):
    folder = ShardFolder(tmp_path / "labels")
    folder.begin("origin", [], False)
    sentences = [Sentence((str(number),)) for number in range(40)]
    for number in range(4):
        write_corpus(folder.shard(number), [sentences[10 * number : 10 * number + 10]])
    folder.finish(4)
    source = folder.source(1 / epochs, seed=0)
    drawn = [sentence.words for epoch in range(epochs) for sentence in source.portion(epoch)]
    assert sorted(drawn) == sorted(sentence.words for sentence in sentences)


def test_a_shard_is_read_only_when_its_turn_comes(tmp_path):
    folder = ShardFolder(tmp_path / "labels")
    folder.begin("origin", [], False)
    for number in range(4):
        write_corpus(folder.shard(number), [[Sentence((str(number),))]])
    folder.finish(4)
    first, *others = folder.sentences(seed=0)
    for sentence in others:
        folder.shard(int(sentence.words[0])).unlink()
    assert len(others) == 3 and read_labels(folder.path, words=1) == [first]


def test_fine_tuning_learns_new_tags_and_rolesets(run, teacher, toy_treebank, tmp_path):
    start, tuned = tmp_path / "start", tmp_path / "tuned"
    run("quantise", teacher, start)
    first = toy_treebank[0]
    corrected = replace(
        first,
        tree=replace(first.tree, tags=("NAME", *first.tree.tags[1:])),
        frames=tuple(replace(frame, roleset="nourish.77") for frame in first.frames),
    )
    write_corpus(tmp_path / "corrected.spacy", [[corrected]])
    # English pipelines rehearse general text, of which a toy knows nothing.
    config = start / "config.cfg"
    config.write_text(config.read_text().replace('lang = "en"', 'lang = "xx"'))
    shutil.rmtree(start / "vocab")
    printed = run("finetune", tmp_path / "corrected.spacy", "--model", start, "-o", tuned)

    assert printed.startswith("before, on the training sentences: bracket F1 100.00")
    assert "new tag NAME: 1 example" in printed and "  tag NAME: precision" in printed
    nlp = spacy.load(tuned)
    parser, labeller = (pipe.network for _, pipe in nlp.pipeline)
    assert parser.encoder.frozen and parser.encoder is labeller.encoder
    assert "NAME" in parser.known.tags
    assert labeller.rolesets.offers(first.words[first.frames[0].predicate], "nourish.77")
