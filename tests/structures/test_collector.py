import gc
import os

import pytest

from spacy_ssprpn.structures.collector import collector_paused


def test_the_collector_resumes_after_the_outermost_pause_even_on_failure():
    with pytest.raises(KeyError), collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()


def test_pauses_may_overlap_as_those_of_two_threads_do():
    first = collector_paused()
    first.__enter__()
    with collector_paused():
        first.__exit__(None, None, None)
        assert not gc.isenabled()
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off():
    gc.disable()
    try:
        with collector_paused():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_process_forked_during_a_pause_collects():
    with collector_paused():
        if not (child := os.fork()):
            os._exit(0 if gc.isenabled() else 1)
    assert os.waitpid(child, 0)[1] == 0
