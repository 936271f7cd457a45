import json
import shutil
from xml.etree import ElementTree

import pytest
import spacy
import torch
from safetensors.torch import load_file

from spacy_ssprpn.annotations.printing.brackets import bracket_string
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.training import loop
from spacy_ssprpn.unsupervised.run.config import RunConfig
from spacy_ssprpn.unsupervised.sections import resolve
from spacy_ssprpn.unsupervised.teachers import Teacher

BOUNDARY_ONLY = ["teachers.prpn.copies=0", "teachers.pcfg.copies=0"]
SS_PRPN = [
    'student.encoder={"@architectures": "spacy_ssprpn.ConvolutionEncoder.v1", '
    '"vocabulary_size": 200, "embedding_width": 8, "width": 16}',
    'student.language_model={"layers": 1, "slots": 4}',
    "student.warm_start=prpn",
    "student.decoder=latent",
]


def labels(folder):
    doc = spacy.load(folder)("Near a fox, the old cat fed a hen.")
    assert doc._.trees[0].leaves() == [token.text for token in doc]
    return {span.label_ for span in doc._.constituents}


def with_teacher(smoke, folder, kind):
    config = folder / "own.cfg"
    base = smoke(folder).config.read_text()
    config.write_text(f"{base}\n[teachers.own]\n\n[teachers.own.kind]\n{kind}\n")
    return smoke(folder, config)


def test_every_preset_is_valid(presets):
    paths = sorted(presets.glob("*.cfg"))
    assert {"paper", "two-cores", "smoke"} <= {path.stem for path in paths}
    for settings in (RunConfig("train-teachers", path, {}).settings for path in paths):
        for name, group in settings.teachers.items():
            assert isinstance(resolve(group.kind, name), Teacher)
        assert callable(resolve(settings.student.encoder, "student"))


def test_the_student_is_a_pipeline_of_x_nodes(taught, tmp_path):
    assert "pcfg-1: weight" in taught("vote")
    taught("self-train", "-o", tmp_path)
    assert labels(tmp_path) == {"X"}


def test_a_second_round_hears_the_first_student(taught, tmp_path):
    output = taught("self-train", "-o", tmp_path, settings=["student.rounds=2"])
    assert "round 2: epoch 1/1" in output
    assert any("student-1" in path.read_text() for path in taught.folder.glob("votes/*/weights*"))


def test_the_paper_s_student_starts_from_its_teacher(smoke, tmp_path):
    taught, tmp_path = smoke(tmp_path / "run"), tmp_path / "model"
    settings = [*SS_PRPN, "student.training.rate=1e-7", "vote.method=trees", "vote.threshold=0.3"]
    settings[0] = settings[0].replace("}", ', "batch_norm": true}')
    settings.append("teachers.prpn.kind.batch_norm=true")
    taught("train-teachers", settings=settings)
    taught("self-train", "-o", tmp_path, settings=settings)
    teacher = load_file(next(taught.folder.glob("teachers/prpn-1-*/prpn.safetensors")))
    encoder = spacy.load(tmp_path).get_pipe("ss_prpn_parser").network.encoder
    torch.testing.assert_close(encoder.window.weight, teacher["weight/encoder.window.weight"])
    assert encoder.norm.running_mean.any() and labels(tmp_path) == {"X"}


@pytest.mark.parametrize("settings", [[], SS_PRPN])
def test_a_few_trees_give_labels(taught, tmp_path, toy_language, settings):
    trees = tmp_path / "few.mrg"
    trees.write_text("\n".join(bracket_string(s.words, s.tree) for s in toy_language[:10]))
    taught("few-shot", "--trees", trees, "-o", tmp_path / "model", settings=settings)
    assert labels(tmp_path / "model") <= {"S", "NP", "VP", "PP"}


def test_the_report_has_its_tables_and_plots(taught, tmp_path):
    pytest.importorskip("matplotlib")
    taught("unsupervised-report", "-o", tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())["smoke"]
    assert report["baselines"]["best binary tree"]["dev"]["binarised"] == [100]
    assert report["agreement"]["kept"]["gold"]["f1"] == 100
    assert len(report["models"]["student, `gap`"]["dev"]["n-ary"]) == 2
    assert sum(band["sentences"] for band in report["lengths"]) == 30
    assert "| smoke: prpn teachers, `latent_unbiased` |" in (tmp_path / "report.md").read_text()
    assert [ElementTree.parse(p).getroot().tag[-3:] for p in tmp_path.glob("*.svg")] == ["svg"] * 2


def test_an_interrupted_run_goes_on_to_the_same_trees(smoke, taught, tmp_path, monkeypatch):
    run, take_step, steps = smoke(tmp_path), loop.take_step, []

    def step_until_killed(*arguments, **options):
        if list(tmp_path.glob("teachers/pcfg-*/grammar*")):
            steps.append(1)
            if len(steps) == 3:
                raise MemoryError
        return take_step(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(loop, "CHECKPOINT_SECONDS", -1)
        patch.setattr(loop, "take_step", step_until_killed)
        run("train-teachers")
    with pytest.raises(InputError, match="pcfg-1, boundary-1: not trained"):
        run("vote")
    output = run("train-teachers")
    assert "pcfg-1: resuming after 0 epochs and 2 batches" in output and "prpn" not in output
    assert run.trees() == taught.trees()
    assert "0 of 3 teachers to train" in run("train-teachers")
    assert "1 of 3" in run("train-teachers", settings=["teachers.boundary.kind.epochs=2"])


def test_mirrored_text_gives_mirrored_trees(smoke, taught, tmp_path, toy_files):
    lines = [line.split()[::-1] for line in toy_files.text.read_text().splitlines()]
    (tmp_path / "back.txt").write_text("\n".join(map(" ".join, lines)))
    run = smoke(tmp_path)
    options = ["--text", tmp_path / "back.txt", "--lang", "xx", "--format", "tokens"]
    assert "left-branching" in run("train-teachers", *options)
    texts = (taught.folder / "text.jsonl").read_text().splitlines()
    lengths = [sum(word.isalpha() for word in json.loads(line)) for line in texts]
    forward, backward = (sorted(r.trees().items())[:3] for r in (taught, run))
    for (_, wanted), (_, found) in zip(forward, backward, strict=True):
        for n, one, other in zip(lengths, wanted.split(), found.split(), strict=True):
            assert sorted([n - end, n - start] for start, end in json.loads(other)) == json.loads(
                one
            )


def test_trees_from_a_file_vote(smoke, tmp_path, toy_language):
    trees = [bracket_string(s.words, s.tree) for s in toy_language]
    (tmp_path / "parsed.mrg").write_text("\n".join(trees))
    kind = f'@misc = "spacy_ssprpn.FileTeacher.v1"\npath = "{tmp_path.as_posix()}/parsed.mrg"'
    run, settings = with_teacher(smoke, tmp_path, kind), [*BOUNDARY_ONLY, "text.max_length=12"]
    run("train-teachers", settings=settings)
    first = next(t for name, t in run.trees().items() if name.startswith("own")).split()[0]
    assert len(json.loads(first)) == len(toy_language[0].tree.brackets) - 1
    assert "own-1: weight 1.00" in run("vote", settings=settings)
    (tmp_path / "parsed.mrg").write_text("\n".join(trees[:50]))
    with pytest.raises(InputError, match="parsed.mrg: no tree"):
        run("train-teachers", settings=settings)


def test_a_registered_kind_teaches_and_an_empty_vote_stops(smoke, tmp_path):
    (tmp_path / "kinds.py").write_text(
        "import spacy\n"
        "from spacy_ssprpn.unsupervised.teachers import Teacher\n"
        "class Pairs(Teacher):\n"
        "    def train(self, context):\n"
        "        return lambda lines: [[(0, 2)] for line in lines]\n"
        "spacy.registry.misc.register('pairs.v1', func=lambda: Pairs())\n"
    )
    run = with_teacher(smoke, tmp_path, '@misc = "pairs.v1"')
    settings = [*BOUNDARY_ONLY, f"run.code={tmp_path / 'kinds.py'}"]
    run("train-teachers", settings=settings)
    with pytest.raises(SettingError, match=r"kept no sentence.*0\.50.*vote\.threshold"):
        run("vote", settings=[*settings, "vote.method=trees", "vote.threshold=0.6"])
    assert not list(tmp_path.glob("votes/*/silver.jsonl"))


def test_a_damaged_file_of_trees_is_named(smoke, taught, tmp_path):
    shutil.copytree(taught.folder, tmp_path / "run", ignore=shutil.ignore_patterns("votes"))
    trees = next((tmp_path / "run").glob("teachers/pcfg-1-*/trees.jsonl"))
    trees.write_text("[]\n[[0,")
    with pytest.raises(InputError, match="trees.jsonl:2: damaged"):
        smoke(tmp_path / "run")("vote")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vote.treshold=0.5", "vote.treshold"),
        ("vote.threshold=60", "vote.threshold"),
        ("threshold", "section.name=value"),
        ("run.device=cuda:99", "CUDA GPUs"),
        ("teachers.pcfg.kind.symbols=3", "symbols"),
        ("teachers.pcfg.kind.@misc=absent.v1", "absent.v1"),
        ("teachers.prpn.kind.language_model.gate=hard", "gate"),
        ("student.language_model={}", "ConvolutionEncoder"),
        ("student.span_weight=0", "span_weight"),
    ],
)
def test_a_bad_setting_stops_before_any_training(smoke, tmp_path, setting, message):
    with pytest.raises(SettingError, match=message):
        smoke(tmp_path)("train-teachers", settings=[setting])
    assert not (tmp_path / "teachers").exists()
