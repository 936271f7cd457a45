import tracemalloc

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.output import docbin
from spacy_ssprpn.output.docbin import join_docbins


def make_docs(count):
    docs = [Doc(Vocab(), ["the", f"word{k}", "é"][: k % 4]) for k in range(count)]
    for number, doc in enumerate(docs):
        doc.user_data["key", number], doc.cats["kind"] = (number, "x"), number / 8
        doc.spans["all"] = [doc[:]] if doc else []
    return docs


def as_bytes(docs):
    return DocBin(store_user_data=True, docs=docs).to_bytes()


@pytest.mark.parametrize("remembered", [0, 1000])
@pytest.mark.parametrize("sizes", [[], [0], [3], [2, 0, 15, 16]])
def test_joined_parts_are_the_docbin_of_all_their_docs(sizes, remembered, monkeypatch):
    monkeypatch.setattr(docbin, "_REMEMBERED_STRINGS", remembered)
    docs = make_docs(sum(sizes))
    rest = iter(docs)
    joined = b"".join(join_docbins(as_bytes([next(rest) for _ in range(n)]) for n in sizes))
    assert DocBin(store_user_data=True).from_bytes(joined).to_bytes() == as_bytes(docs)


def test_memory_does_not_grow_with_the_number_of_parts():
    part = as_bytes([Doc(Vocab(), [str(k) for k in range(2000)])])

    def peak(count):
        tracemalloc.start()
        try:
            assert sum(map(len, join_docbins([part] * count)))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(30) < 1.2 * peak(3)


@pytest.mark.parametrize("count", [2**16 - 1, 2**16])
def test_a_part_may_have_many_strings(count):
    part = DocBin(store_user_data=True)
    part.strings = set(map(str, range(count)))
    assert DocBin().from_bytes(b"".join(join_docbins([part.to_bytes()]))).strings == part.strings


def test_a_file_too_large_to_read_back_is_refused(monkeypatch):
    monkeypatch.setattr(docbin, "MAX_FIELD_BYTES", 1000)
    with pytest.raises(SettingError, match="--output-dir"):
        list(join_docbins([as_bytes(make_docs(4))] * 3))
