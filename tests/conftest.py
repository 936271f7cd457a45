import importlib.util

import pytest
import torch
from hypothesis import settings
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


def _sentence(words, tags, brackets, *frames):
    return Sentence(
        tuple(words.split()),
        Tree(tuple(tags.split()), tuple(Bracket(*bracket) for bracket in brackets)),
        tuple(
            Frame(predicate, roleset, tuple(Argument(*a) for a in arguments), particles)
            for predicate, roleset, arguments, particles in frames
        ),
    )


@pytest.fixture(scope="session")
def toy_treebank():
    """Has a flat phrase, a unary chain, a particle, two predicates, and a one-word sentence."""
    return [
        _sentence(
            "Ann fed the old cat .",
            "NNP VBD DT JJ NN .",
            [(0, 6, "S"), (0, 1, "NP"), (1, 5, "VP"), (2, 5, "NP")],
            (1, "feed.01", [(0, 1, "ARG0"), (2, 5, "ARG2")], ()),
        ),
        _sentence(
            "They want to give it up",
            "PRP VBP TO VB PRP RP",
            [(0, 6, "S"), (0, 1, "NP"), (1, 6, "VP"), (2, 6, "S"), (2, 6, "VP"), (3, 6, "VP")]
            + [(4, 5, "NP"), (5, 6, "PRT")],
            (1, "want.01", [(0, 1, "ARG0"), (2, 6, "ARG1")], ()),
            (3, "give_up.07", [(0, 1, "ARG0"), (4, 5, "ARG1")], (5,)),
        ),
        _sentence(
            "The dog slept today",
            "DT NN VBD NN",
            [(0, 4, "S"), (0, 2, "NP"), (2, 4, "VP"), (3, 4, "NP")],
            (2, "sleep.01", [(0, 2, "ARG0"), (3, 4, "ARGM-TMP")], ()),
        ),
        _sentence("Hello", "UH", [(0, 1, "INTJ")]),
    ]


@pytest.fixture(scope="session")
def save_checkpoint():
    """Writes a tiny Hugging Face encoder into a folder, and returns the model."""
    transformers = pytest.importorskip("transformers")
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "a", "cat", "##s", "sleep", '"']

    def save(folder, kind="bert"):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(pieces),
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=4,
            intermediate_size=48,
            max_position_embeddings=22,
            initializer_range=0.2,
        )
        model = transformers.AutoModelForMaskedLM.from_config(config).eval()
        model.save_pretrained(folder)
        tokenizer = Tokenizer(
            models.WordPiece({p: k for k, p in enumerate(pieces)}, unk_token="[UNK]")
        )
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
        tokenizer.save(str(folder / "tokenizer.json"))
        return model.base_model

    return save


@pytest.fixture
def ray_address(monkeypatch, tmp_path_factory):
    """A Ray on the loopback interface that contacts nobody."""
    if importlib.util.find_spec("ray") is None:
        pytest.skip("the ray extra is not installed")
    # One for all tests, since Ray saves its token here only once in a process.
    home = tmp_path_factory.getbasetemp() / "home"
    home.mkdir(exist_ok=True)
    # Without this file Ray asks cloud metadata servers where it is, even with statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    assert ray.util.get_node_ip_address() in ("127.0.0.1", "::1")
    with ray.init(
        "local", num_cpus=1, num_gpus=0, include_dashboard=False, object_store_memory=80 * 2**20
    ) as cluster:
        yield cluster.address_info["address"]


@pytest.fixture
def write(tmp_path):
    def write(content, name="corpus"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
