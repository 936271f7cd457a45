"""The recipes of the bundled models, at toy size: adapters and pruning."""

import json
import shutil

import huggingface_hub
import pytest
import spacy
import torch
from safetensors.torch import load_file, save_file

import spacy_ssprpn
from scripts.commands.bundle import bundle
from spacy_ssprpn import ModelError, SettingError, read_sentences
from spacy_ssprpn.pipeline.encoders import adapters, pretrained
from spacy_ssprpn.pipeline.models import bundled
from spacy_ssprpn.training import loop
from spacy_ssprpn.training.evaluation import evaluate_pipeline

ENCODER = "components.ss_prpn_parser.encoder"
HUB_NAME, COMMIT = "someone/tiny", 40 * "a"
TEXT = "Ann fed the old cat."


def is_perfect(nlp, gold):
    scores = evaluate_pipeline(nlp, [gold])
    return scores["labelled bracket F1 (EVALB)"] == scores["role F1, end to end"] == 100


def models_of(nlp):
    return [weights.get() for _, pipe in nlp.pipeline for weights in pipe.learners()]


@pytest.fixture(scope="module")
def adapter_settings(tiny_settings):
    own = {f"{ENCODER}.first_adapted_layer": 0, f"{ENCODER}.adapter_rank": 4}
    return tiny_settings | own | {"paths.calibration": "", "schedule.train_share": 1}


@pytest.fixture(scope="module")
def snapshot(tiny_bert, tmp_path_factory):
    return shutil.copytree(tiny_bert, tmp_path_factory.mktemp("hub") / "snapshots" / COMMIT)


@pytest.fixture(scope="module")
def adapted(run, configs, adapter_settings, snapshot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: snapshot)
        settings = adapter_settings | {f"{ENCODER}.name": HUB_NAME}
        run("train", configs / "bundled" / "large.cfg", "-o", folder, **settings)
    return folder


@pytest.fixture
def hub(snapshot, tmp_path, monkeypatch):
    """Stands in for the hub, with an empty cache. It lists its downloads, until it is cut off."""

    class Hub:
        downloads, is_up, cache = [], True, tmp_path / "cache"

    def download(name, revision, **_):
        if not Hub.is_up:
            raise RuntimeError("407 Proxy Authentication Required")
        Hub.downloads.append((name, revision))
        return snapshot

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(Hub.cache))
    return Hub


def test_adapters_learn_and_both_of_their_forms_agree(adapted, hub, toy_treebank):
    whole, small = spacy.load(adapted), spacy_ssprpn.load(adapted / "adapters")
    assert is_perfect(whole, toy_treebank) and is_perfect(small, toy_treebank)
    assert hub.downloads == [(HUB_NAME, COMMIT)]
    parser, labeller = models_of(small)
    assert parser.encoder is labeller.encoder and parser.encoder.frozen
    torch.testing.assert_close(
        parser.encoder.state_dict(), models_of(whole)[0].encoder.state_dict()
    )
    stored = load_file(adapted / "adapters" / "encoder.safetensors")
    assert {name.rpartition(".")[2] for name in stored} == {"up", "down"}
    assert all(value.any() for value in stored.values())


def test_later_loads_and_saved_pipelines_need_no_network(adapted, hub, tmp_path):
    first = spacy_ssprpn.load(adapted / "adapters")
    wanted = read_sentences(first(TEXT))
    hub.is_up = False
    assert read_sentences(spacy_ssprpn.load(adapted / "adapters")(TEXT)) == wanted
    first.to_disk(tmp_path / "saved")
    shutil.rmtree(hub.cache)
    assert read_sentences(spacy.load(tmp_path / "saved")(TEXT)) == wanted


def test_a_damaged_cache_is_made_again(adapted, hub):
    wanted = read_sentences(spacy_ssprpn.load(adapted / "adapters")(TEXT))
    (cached,) = hub.cache.rglob("*.safetensors")
    whole = cached.read_bytes()
    cached.unlink()
    cached.write_bytes(whole[:-100])
    assert read_sentences(spacy_ssprpn.load(adapted / "adapters")(TEXT)) == wanted
    assert cached.read_bytes() == whole


def test_a_failed_write_leaves_no_cache_and_still_loads(adapted, hub, monkeypatch):
    def full_disk(state, path, metadata):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(adapters, "save_file", full_disk)
    with pytest.warns(UserWarning, match="cannot be cached"):
        assert spacy_ssprpn.load(adapted / "adapters")(TEXT)._.frames
    assert not [path for path in hub.cache.rglob("*") if path.is_file()]


def test_with_no_network_the_advice_works(adapted, hub, snapshot, tmp_path, monkeypatch):
    hub.is_up = False
    advice = f"{HUB_NAME}/tree/{COMMIT}.*encoders/tiny.*{pretrained.FOLDER_VARIABLE}=encoders"
    with pytest.raises(ModelError, match=advice):
        spacy_ssprpn.load(adapted / "adapters")(TEXT)
    shutil.copytree(snapshot, tmp_path / "encoders" / "tiny")
    monkeypatch.setenv(pretrained.FOLDER_VARIABLE, str(tmp_path / "encoders"))
    assert spacy_ssprpn.load(adapted / "adapters")(TEXT)._.frames


def test_another_encoder_of_the_same_shape_is_refused(
    adapted, hub, snapshot, tmp_path, monkeypatch
):
    folder = shutil.copytree(snapshot, tmp_path / "tiny")
    for shard in folder.glob("*.safetensors"):
        save_file({name: -value for name, value in load_file(shard).items()}, shard)
    monkeypatch.setenv(pretrained.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match="other weights"):
        spacy_ssprpn.load(adapted / "adapters")(TEXT)


def test_bundling_keeps_adapters_small(adapted, hub, tmp_path):
    bundle(str(adapted / "adapters"), tmp_path / "bundle")
    for name in ("encoder.json", "encoder.safetensors", "parser.safetensors"):
        assert (tmp_path / "bundle" / name).read_bytes() == (
            adapted / "adapters" / name
        ).read_bytes()


def test_a_folder_named_large_is_never_mistaken(teacher, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "large").mkdir()
    (tmp_path / "large" / "novel.txt").write_text("A folder of texts is no model.")
    assert bundled.model_folder("large") == bundled.BUNDLED / "large"
    shutil.copytree(teacher, "large", dirs_exist_ok=True)
    with pytest.raises(SettingError, match=r"\./large.*bundled:large"):
        spacy_ssprpn.load("large")
    assert spacy_ssprpn.load("./large").path.resolve() == tmp_path.resolve() / "large"
    assert bundled.model_folder("bundled:large") == bundled.BUNDLED / "large"


def test_the_large_model_names_a_pinned_encoder():
    settings = json.loads((bundled.BUNDLED / "large" / "encoder.json").read_text())["settings"]
    assert settings["revision"] == pretrained.PINNED[settings["name"]]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({f"{ENCODER}.first_adapted_layer": 1}, "from 0 to 0"),
        ({f"{ENCODER}.vocabulary_size": 9}, "vocabulary_size"),
        ({"schedule.train_pieces": True}, "train_pieces"),
    ],
)
def test_settings_that_adapters_cannot_have(
    run, configs, adapter_settings, tmp_path, change, problem
):
    with pytest.raises(SettingError, match=problem):
        run("train", configs / "bundled" / "large.cfg", "-o", tmp_path, **adapter_settings | change)


@pytest.fixture
def prune(run, configs, teacher, corpus):
    settings = {"paths.start": str(teacher), "paths.train": str(corpus), "schedule.train_share": 1}
    settings |= dict.fromkeys(["paths.dev", "paths.extra", "paths.calibration"], "")
    settings |= {"pruning.heads": 1, "pruning.units": 16, "pruning.matching_steps": 30}
    settings |= {"schedule.epochs": 40, "schedule.rate": 0.01, "schedule.dropout_scale": 0.0}
    config = configs / "bundled" / "fast.cfg"
    return lambda output, **changes: run("train", config, "-o", output, **settings | changes)


def test_a_pruned_model_is_smaller_and_still_right(prune, toy_treebank, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        save = loop.save_checkpoint

        def killed(path, run, position, *rest):
            save(path, run, position, *rest)
            if position.epoch == 20:
                raise InterruptedError

        patch.setattr(loop, "save_checkpoint", killed)
        prune(tmp_path)
    prune(tmp_path)
    nlp = spacy.load(tmp_path)
    parser, labeller = models_of(nlp)
    shape = parser.encoder.shape
    assert (shape.heads, 2 * shape.attention_width, shape.inner_width) == (1, shape.width, 16)
    assert parser.encoder is labeller.encoder and is_perfect(nlp, toy_treebank)


def test_pruning_cannot_keep_more_than_there_is(prune, tmp_path):
    with pytest.raises(SettingError, match="1 to 2 heads"):
        prune(tmp_path, **{"pruning.heads": 3})


def test_a_saved_pipeline_outlives_the_folder_of_its_weights(teacher, tmp_path):
    weights = {"weights": str(shutil.copytree(teacher, tmp_path / "start"))}
    nlp = spacy.blank("en")
    for name in ("ss_prpn_parser", "adut_srl"):
        nlp.add_pipe(name, config=weights)
    assert "NP" in nlp.pipe_labels["ss_prpn_parser"]
    nlp.to_disk(tmp_path / "saved")
    wanted = read_sentences(nlp(TEXT))
    shutil.rmtree(tmp_path / "start")
    assert read_sentences(spacy.load(tmp_path / "saved")(TEXT)) == wanted
