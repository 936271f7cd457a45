import multiprocessing
import os
import sys
import time

import pytest

from spacy_ssprpn.pipeline.workers import processes
from spacy_ssprpn.pipeline.workers.processes import map_in_processes


def test_workers_for_a_gpu_inherit_nothing_from_their_parent(monkeypatch):
    monkeypatch.setattr(sys, "mark", 1, raising=False)

    def work(number):
        return number, hasattr(sys, "mark")

    assert list(map_in_processes(work, range(3), 2, uses_gpu=True)) == [
        (number, False) for number in range(3)
    ]


def test_an_error_ends_the_other_workers():
    def work(seconds):
        time.sleep(seconds)
        raise KeyError(os.getpid())

    with pytest.raises(KeyError):
        list(map_in_processes(work, [0, 10_000], 2, uses_gpu=False))
    assert not multiprocessing.active_children()


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    def pool(count, **settings):
        raise OverflowError(count)

    monkeypatch.setattr(processes, "sys", type("Windows", (), {"platform": "win32"}))
    monkeypatch.setattr(processes, "ProcessPoolExecutor", pool)
    with pytest.raises(OverflowError, match="^60$"):
        next(map_in_processes(abs, [1], 128, uses_gpu=False))
