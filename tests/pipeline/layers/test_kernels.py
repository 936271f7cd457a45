import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch

from scripts.benchmark.probes import HELD_TO_AVX2, can_hold_to_avx2
from spacy_ssprpn.pipeline.encoders.attention import Packed
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.layers import products
from spacy_ssprpn.pipeline.layers.basic import BiLstm, StateLinear, gelu
from spacy_ssprpn.pipeline.layers.products import PrepackedProduct, product_kind
from spacy_ssprpn.pipeline.layers.quantised import quantise_rows
from spacy_ssprpn.pipeline.layers.shapes import bucket_padding, gelu_in_place
from spacy_ssprpn.pipeline.layers.threads import one_thread, spread
from spacy_ssprpn.pipeline.models.bundled import ENGLISH
from spacy_ssprpn.pipeline.models.storage import Folder
from spacy_ssprpn.pipeline.parser.model import Parser

needs_int8 = pytest.mark.skipif(not product_kind(), reason="torch has no int8 product here")
KINDS = list(dict.fromkeys([product_kind(), PrepackedProduct]))
SENTENCES = [
    sentence.split()
    for sentence in ("Stop", "The committee approved it .", "Unpronounceably , she said so " * 30)
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def parser():
    return Parser.from_files(Folder(ENGLISH))


@pytest.fixture
def two_threads():
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(1)


@needs_int8
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [1, 37, 600])
def test_a_product_is_near_float_even_where_16_bits_would_overflow(kind, rows):
    weight = torch.cat([torch.ones(1, 68), -torch.ones(1, 68), torch.randn(9, 68)])
    inputs, bias = torch.randn(68, rows).T, torch.randn(11)
    inputs[0], inputs[0, 0], inputs[1:2] = 1, 0, -0.5
    product = kind(*quantise_rows(weight), bias)
    expected = inputs @ weight.T + bias
    torch.testing.assert_close(product(inputs), expected, atol=0.5, rtol=0.01)
    assert product(inputs)[-1].equal(product(inputs[-1:])[0])


@needs_int8
@pytest.mark.parametrize(("seconds", "expected"), [((1, 2), True), ((50, 2), False)])
def test_a_reference_loop_is_not_used(monkeypatch, seconds, expected):
    times = iter(seconds)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "SVE256")
    monkeypatch.setattr(products.timeit, "repeat", lambda job, **_: [job().numel() * next(times)])
    assert products._works(PrepackedProduct) is expected


@needs_int8
@pytest.mark.parametrize("fault", [RuntimeError("expected int8"), torch.ones(64, 256).int()])
def test_missing_or_wrong_operators_leave_another_kind_or_none(monkeypatch, fault):
    monkeypatch.setattr(torch, "_int_mm", Mock(side_effect=[fault] * 2))
    assert product_kind.__wrapped__() is PrepackedProduct
    monkeypatch.setattr(torch.ops, "onednn", None)
    assert product_kind.__wrapped__() is None


def test_narrowed_weights_cannot_overflow_and_others_stay():
    weight, scales = quantise_rows(torch.randn(200, 63))
    weight[0] = torch.tensor([127, -127, 64, 64] * 16)[:63]
    narrow, new_scales = products._narrowed(weight, scales)
    assert narrow[:, :62].int().view(200, 31, 2).sum(dim=2).abs().max() == 128
    assert narrow[0].equal(weight[0]) and not narrow.equal(weight)
    assert ((narrow * new_scales - weight * scales).abs() <= 0.501 * new_scales).all()


def test_gelu_equals_torchs_with_and_without_gradients():
    values = 4 * torch.randn(3, 9, 5)
    for found in gelu(values), gelu(values.clone().requires_grad_()):
        torch.testing.assert_close(found, torch.nn.functional.gelu(values))


@pytest.mark.parametrize("rows", [1, 32, 33, 64, 95])
def test_gelu_in_two_parts_reaches_every_row_once(rows):
    values = torch.randn(rows, 12)
    assert gelu_in_place(values.clone()).equal(torch.nn.functional.gelu(values))


@pytest.mark.parametrize("sizes", [4, 8, 16])
def test_filling_leaves_so_many_sizes_in_a_doubling(sizes):
    filled = {count + bucket_padding(count, sizes, least_step=1) for count in range(257, 513)}
    assert sorted(filled) == list(range(256, 513, 256 // sizes))[1:]


def test_a_width_that_the_products_cannot_take_multiplies_in_float(parser):
    settings = parser.encoder.settings()
    shape = settings["shape"] | {
        "width": 6,
        "attention_width": 6,
        "inner_width": 8,
        "heads": 2,
        "depth": 1,
    }
    small = Parser(TransformerEncoder(shape, settings["tokenizer"]).frozen_copy()).eval()
    assert list(map(len, small.parse(SENTENCES))) == list(map(len, SENTENCES))


def test_training_repeats_its_shapes_and_keeps_its_values():
    layer, shapes = BiLstm(4, 6), set()
    layer.rightward.register_forward_pre_hook(lambda _, inputs: shapes.add(inputs[0].shape))
    for batch, size in (17, 33), (19, 38):
        values, lengths = torch.randn(batch, size, 4), torch.randint(1, size + 1, (batch,))
        expected = torch.nn.functional.gelu(layer(values, lengths))
        with torch.enable_grad():
            found = gelu(layer(values.requires_grad_(), lengths))
        torch.testing.assert_close(found, expected)
    assert len(shapes) == 1


def test_blocks_hold_whole_sentences():
    layout = Packed.of([3, 3, 4, 9, 20])
    assert layout.blocks(2) == [[3, 3, 4, 9], [20]]
    assert layout.blocks(4) == [[3, 3, 4], [9], [20]]


def test_states_ignore_the_batch_and_the_threads(parser, two_threads):
    plain = parser.encoder.trainable_copy().eval()(SENTENCES)
    with parser.inference(1000):
        together = parser.encoder(SENTENCES * 3)
        alone = [parser.encoder([words])[0] for words in SENTENCES]
    assert (together[:3] - plain).norm() < 0.1 * plain.norm()
    if product_kind():
        assert all(row[: len(own)].equal(own) for row, own in zip(together, alone * 3, strict=True))


@needs_int8
def test_packed_weights_follow_changes_and_stay_out_of_pickles():
    layer, inputs = StateLinear(32, 8), torch.randn(2, 3, 32)
    layer.int8 = True
    for change in (lambda: layer.train().weight.neg_(), lambda: layer.half().float().bias.add_(1)):
        change()
        with torch.inference_mode():
            outputs = layer(inputs)
            assert pickle.loads(pickle.dumps(layer))(inputs).equal(outputs)
        torch.testing.assert_close(outputs, layer(inputs), atol=0.03, rtol=0)
        assert not outputs.equal(layer(inputs))


def test_the_callers_autocast_changes_nothing(parser):
    with torch.autocast("cpu", torch.bfloat16):
        trees = parser.parse(SENTENCES)
    assert trees == parser.parse(SENTENCES)


@pytest.mark.skipif(sys.platform != "linux", reason="other builds of torch have other pools")
def test_one_thread_is_for_the_caller_alone(two_threads):
    seen = []
    with pytest.raises(KeyError), one_thread():
        newcomer = threading.Thread(target=lambda: seen.append(torch.get_num_threads()))
        newcomer.start()
        newcomer.join()
        seen.append(torch.get_num_threads())
        raise KeyError
    assert [*seen, torch.get_num_threads()] == [2, 1, 2]


def test_jobs_run_side_by_side_and_their_errors_arrive(two_threads):
    meeting, before = threading.Barrier(2, timeout=60), threading.active_count()
    with one_thread():
        spread(lambda _: meeting.wait(), [0, 1])
    with pytest.raises(ZeroDivisionError):
        spread(lambda job: 1 / job, [1, 0])
    assert threading.active_count() == before


@pytest.mark.skipif(not can_hold_to_avx2(), reason="there is nothing lower to try")
def test_avx2_passes_too():
    chosen = "product or states"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", Path(__file__), "-k", chosen],
        env=os.environ | HELD_TO_AVX2,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
