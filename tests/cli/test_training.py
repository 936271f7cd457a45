import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train as spacy_train

from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.training.evaluation import evaluate_pipeline
from spacy_ssprpn.training.models import save_trained, write_bundle
from spacy_ssprpn.training.reporting import model_score

CONFIGS = Path(__file__).parents[2] / "configs"
SCORES = {"parser": "labelled bracket F1 (EVALB)", "labeller": "role F1, end to end"}


def small(kind, corpus):
    component = {"parser": "ss_prpn_parser", "labeller": "role_labeller"}[kind]
    encoder = {"width": 32, "depth": 1, "min_count": 1, "dropout": 0.0, "word_dropout": 0.0}
    return {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "schedule.epochs": 60,
        "schedule.rate": 0.01,
        f"initialize.components.{component}.width": 32,
        **{f"components.{component}.encoder.{key}": value for key, value in encoder.items()},
        **({"paths.frame_files": ""} if kind == "labeller" else {}),
    }


@pytest.mark.parametrize("kind", SCORES)
def test_train_then_evaluate(run, kind, corpus, tmp_path):
    overrides = [f"--{key}={json.dumps(value)}" for key, value in small(kind, corpus).items()]
    run("train", CONFIGS / f"{kind}.cfg", "-o", tmp_path / "model", *overrides)
    run("evaluate", corpus, "--model", tmp_path / "model", "--output", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())[SCORES[kind]] == 100


@pytest.mark.parametrize("kind", SCORES)
def test_spacy_train(kind, corpus, tmp_path, toy_treebank):
    overrides = {"training.eval_frequency": 59, "training.optimizer.learn_rate.warmup_steps": 5}
    spacy_train(CONFIGS / f"{kind}.cfg", tmp_path, overrides=small(kind, corpus) | overrides)
    scores = evaluate_pipeline(spacy.load(tmp_path / "model-best"), [toy_treebank])
    assert scores[SCORES[kind]] == 100


@pytest.mark.parametrize("name", ["english", "parser", "labeller"])
@pytest.mark.parametrize(("overrides", "sentences"), [({}, 70), ({"schedule.batch_words": 50}, 5)])
def test_spacy_train_takes_the_schedules_batch_size_or_the_default(name, overrides, sentences):
    config = spacy.util.load_config(CONFIGS / f"{name}.cfg", overrides, interpolate=True)
    batcher = spacy.registry.resolve({"batcher": config["training"]["batcher"]})["batcher"]
    assert len(next(batcher([["word"] * 10] * 200))) == sentences


def test_a_missing_corpus_is_named(run, tmp_path):
    with pytest.raises(InputError, match="absent.spacy"):
        run("train", CONFIGS / "parser.cfg", "-o", tmp_path, "--paths.train", "absent.spacy")


@pytest.mark.parametrize(
    "path", [*sorted(CONFIGS.glob("*.cfg")), *sorted(CONFIGS.glob("bundled/*.cfg"))]
)
def test_every_config_builds_its_pipeline(path):
    config = spacy.util.load_config(path)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    assert nlp.pipe_names == config["nlp"]["pipeline"]


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.name)
def test_spacy_debug_data_reads_every_config(path, corpus, tiny_bert, capsys):
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    if "frame_files" in path.read_text():
        overrides["paths.frame_files"] = ""
    if "TransformerEncoder" in path.read_text():
        overrides["components.ss_prpn_parser.encoder.name"] = str(tiny_bert)
    # It ends by failing a corpus of under 100 sentences.
    with pytest.raises(SystemExit):
        debug_data(path, config_overrides=overrides, silent=False)
    assert "Corpus is loadable" in capsys.readouterr().out


def test_spacy_train_beside_a_component_with_averaged_weights(corpus, tmp_path):
    config = spacy.util.load_config(CONFIGS / "parser.cfg", small("parser", corpus))
    config["nlp"]["pipeline"] = ["senter", "ss_prpn_parser"]
    config["components"]["senter"] = {"factory": "senter"}
    config["training"] |= {"max_steps": 2, "eval_frequency": 1}
    config["training"]["optimizer"]["use_averages"] = True
    config.to_disk(tmp_path / "config.cfg")
    spacy_train(tmp_path / "config.cfg", tmp_path)
    assert spacy.load(tmp_path / "model-last")("Ann slept.")._.trees


def test_training_replaces_no_input_and_no_finished_model(run, corpus, tmp_path):
    settings = small("parser", corpus) | {"schedule.epochs": 1}
    config = tmp_path / "project" / "config.cfg"
    config.parent.mkdir()
    config.write_text((CONFIGS / "parser.cfg").read_text())
    with pytest.raises(SettingError, match="holds the input"):
        run("train", config, "-o", config.parent, "--overwrite", **settings)
    assert config.read_text() == (CONFIGS / "parser.cfg").read_text()
    run("train", config, "-o", tmp_path / "model", **settings)
    with pytest.raises(SettingError, match="--overwrite"):
        run("train", config, "-o", tmp_path / "model", **settings)
    with pytest.raises(SettingError, match="replace an input"):
        run("quantise", tmp_path / "model", tmp_path / "model", "--overwrite")


def test_a_failed_save_leaves_the_older_model(run, corpus, tmp_path, monkeypatch):
    settings = small("parser", corpus) | {"schedule.epochs": 1}
    run("train", CONFIGS / "parser.cfg", "-o", tmp_path, **settings)
    before = spacy.load(tmp_path)("Ann slept.")._.trees

    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("spacy_ssprpn.pipeline.components.base.write_folder", full_disk)
        settings["components.ss_prpn_parser.encoder.width"] = 8
        run("train", CONFIGS / "parser.cfg", "-o", tmp_path, "--overwrite", **settings)
    assert spacy.load(tmp_path)("Ann slept.")._.trees == before


def test_a_run_that_diverges_saves_no_model(run, corpus, tmp_path):
    settings = small("parser", corpus) | {"schedule.rate": 1e30}
    with pytest.raises(SettingError, match="diverged"):
        run("train", CONFIGS / "parser.cfg", "-o", tmp_path, **settings)
    assert not (tmp_path / "config.cfg").exists()


def test_without_an_encoder_block_both_models_keep_their_weights(run, toy_treebank, tmp_path):
    config = spacy.util.load_config(CONFIGS / "english.cfg")
    del config["components"]["ss_prpn_parser"]["encoder"]
    config.to_disk(tmp_path / "config.cfg")
    write_corpus(tmp_path / "one.spacy", [toy_treebank[-1:]])
    paths = {f"paths.{name}": "" for name in ("dev", "extra", "frame_files")}
    paths["paths.train"] = str(tmp_path / "one.spacy")
    schedule = {"schedule.epochs": 1, "schedule.rate": 1e-6}
    run("train", tmp_path / "config.cfg", "-o", tmp_path / "model", **paths, **schedule)
    parser, labeller = (pipe.network for _, pipe in spacy.load(tmp_path / "model").pipeline)
    assert parser.encoder.frozen and parser.encoder is labeller.encoder
    assert model_score(labeller, toy_treebank[:1]) == 100


OWN_ENCODER = """
import torch
from spacy import registry
from spacy_ssprpn import Encoder

class LengthEncoder(Encoder):
    def __init__(self, width):
        super().__init__()
        self.width, self.lengths = width, torch.nn.Embedding(20, width)

    def settings(self):
        return {"width": self.width}

    def forward(self, sentences):
        rows = [self.lengths(torch.tensor([len(word) for word in words])) for words in sentences]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

@registry.architectures("tests.LengthEncoder.v1")
def build(width: int):
    return lambda sentences: LengthEncoder(width)
"""


def test_a_users_own_encoder_trains_saves_and_loads(run, corpus, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_ENCODER)
    config = spacy.util.load_config(CONFIGS / "parser.cfg")
    own = {"@architectures": "tests.LengthEncoder.v1", "width": 8}
    config["components"]["ss_prpn_parser"]["encoder"] = own
    config.to_disk(tmp_path / "config.cfg")
    settings = {"paths.train": str(corpus), "paths.dev": "", "schedule.epochs": 1}
    files = [tmp_path / "config.cfg", "-o", tmp_path / "model", "--code", tmp_path / "mine.py"]
    run("train", *files, **settings)
    nlp = spacy.load(tmp_path / "model")
    assert type(nlp.get_pipe("ss_prpn_parser").network.encoder).__name__ == "LengthEncoder"
    assert nlp("Ann slept.")._.trees[0].leaves() == ["Ann", "slept", "."]


def test_a_new_pipeline_leaves_no_earlier_model_and_all_of_a_users_files(teacher, tmp_path):
    output = shutil.copytree(teacher, tmp_path / "p")
    write_bundle(spacy.load(output), output / "adapters")
    shutil.copytree(output / "adapters", output / "backup")
    mine = ["parser.json", "vocab/mine.txt", "role_labeller/notes.json", "adapters/README"]
    for name in mine:
        (output / name).write_text("mine")
    nlp = spacy.load(output, exclude=["role_labeller"])
    nlp.rename_pipe("ss_prpn_parser", "trees")
    save_trained(nlp, output)
    assert [(output / name).read_text() for name in mine] == ["mine"] * len(mine)
    holders = {file.parent.name for file in output.rglob("*.safetensors")}
    assert holders == {"trees", "backup"}
    assert not (output / "adapters/language.json").exists()
