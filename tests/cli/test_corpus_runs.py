"""`annotate` in several processes, into a folder, and on Ray."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from pathlib import Path

import pytest
import torch
from typer.testing import CliRunner

from spacy_ssprpn.cli.annotate import app
from spacy_ssprpn.cli.runs import annotation, corpus_runs
from spacy_ssprpn.cli.runs.annotation import Analyser, Analysing
from spacy_ssprpn.errors import InputError, SettingError, SsprpnError
from spacy_ssprpn.output.folder import JOURNAL, name_outputs
from spacy_ssprpn.pipeline.inputs.passages import Passage
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.pipeline.models.batching import PROCESSOR
from spacy_ssprpn.pipeline.workers.ordered import in_order

COMMAND = [sys.executable, "-m", "spacy_ssprpn", "annotate"]
TEXT = "".join(f"Ann fed {k} old cats.{' They slept.' * (k % 3)}\n\n" for k in range(2, 9))
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit a patch")


@pytest.fixture(scope="module")
def nlp():
    return load_pipeline(device="cpu")


@pytest.fixture
def run(nlp, tmp_path, monkeypatch):
    """Gives standard output and standard error. A batch has about two paragraphs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(corpus_runs, "PROCESSOR", PROCESSOR._replace(characters=40))
    monkeypatch.setattr(annotation, "load_pipeline", lambda *_: nlp)
    handler = signal.getsignal(signal.SIGTERM)
    write({"in/a.txt": TEXT, "in/deep/b.txt": "Dogs bark.", "in/empty.txt": "", "in/.hidden": "x"})

    def invoke(arguments):
        result = CliRunner().invoke(app, f"{arguments} --device cpu", catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout_bytes, result.stderr

    yield invoke
    signal.signal(signal.SIGTERM, handler)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != JOURNAL)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def wait_for(find):
    for _ in range(6000):
        if found := find():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.mark.parametrize("name", ["jsonl", "json", "csv", "conll", "spacy", "svg"])
def test_processes_give_the_bytes_of_one(run, name):
    arguments = f"in/a.txt in/deep/b.txt -f {name}"
    assert run(f"{arguments} --processes 2") == run(arguments)


def test_workers_that_would_use_a_gpu_start_afresh(run, monkeypatch):
    alone = run("in/deep/b.txt -f csv")
    monkeypatch.setattr(corpus_runs, "resolve_device", lambda name: torch.device("cuda"))
    monkeypatch.setattr(annotation, "load_pipeline", None)  # which a fork would inherit
    assert run("in/deep/b.txt -f csv --processes 2") == alone


def test_numbering_runs_on_across_batches(run):
    assert [record["line"] for record in json.loads(run("in/a.txt -f json")[0])] == [
        *range(1, 14, 2)
    ]
    names = [line.split()[0] for line in run("in/a.txt -f conll")[0].splitlines() if line]
    assert [*dict.fromkeys(names)] == [b"doc%d" % k for k in range(7)]


def test_tasks_are_read_only_a_little_ahead_and_answered_before_bad_input():
    class Slow(Future):
        def done(self):
            return False

    read, answered = [], []

    def tasks():
        for number in range(50):
            read.append(number)
            yield number
        raise InputError("bad line")

    def submit(task):
        future = Slow()
        future.set_result(task)
        return future

    with pytest.raises(InputError, match="bad line"):
        for result in in_order(submit, tasks(), workers=2):
            answered.append(result)
            assert len(read) <= result + 8
    assert answered == read


@ON_LINUX
def test_a_killed_worker_is_named_and_leaves_no_file(run, monkeypatch):
    monkeypatch.setattr(Analyser, "__call__", lambda *_: signal.raise_signal(signal.SIGKILL))
    with pytest.raises(SettingError, match="A worker was killed"):
        run("in/a.txt -o out.jsonl --processes 2")
    assert os.listdir() == ["in"] and not multiprocessing.active_children()


def test_a_process_keeps_its_pipeline_until_its_vocabulary_is_large():
    sent = pickle.dumps(Analyser(Analysing(device="cpu", trees_only=True)))
    analyser, passages = pickle.loads(sent), [Passage("in.txt", 1, "Dogs bark.")]
    (result,), first = analyser(passages), analyser.nlp
    assert pickle.loads(sent).nlp is first
    for number in range(annotation.MOST_STRINGS):
        first.vocab.strings.add(f"word{number}")
    assert analyser(passages)[0].doc._.trees == result.doc._.trees and analyser.nlp is not first


@pytest.mark.parametrize("ending, processes", [("jsonl", 1), ("csv", 1), ("spacy", 2)])
def test_each_file_gets_the_output_that_it_would_get_alone(run, ending, processes):
    run(f"in --output-dir out -f {ending} --processes {processes}")
    for name in ("a", "deep/b", "empty"):
        run(f"in/{name}.txt -o alone/{name}.{ending}")
    assert contents("out") == contents("alone")


def test_only_new_files_are_annotated_and_edits_are_kept(run):
    run("in --output-dir in/out")
    write({"in/out/a.jsonl": "corrected", "in/c.txt": "Cats purr."})
    Path("in/out/deep/b.jsonl").unlink()
    assert run("in --output-dir in/out --overwrite")[1] == "2 of 4 files are done already\n"
    found = contents("in/out")
    assert sorted(found) == ["a.jsonl", "c.jsonl", "deep/b.jsonl", "empty.jsonl"]
    assert found["a.jsonl"] == b"corrected" and b"purr.01" in found["c.jsonl"]


@pytest.mark.parametrize(
    "files, options",
    [({"in/deep/b.txt": "Cats purr."}, ""), ({}, "--explain"), ({f"out/{JOURNAL}": '{"ver'}, "")],
)
def test_another_result_is_replaced_only_on_request(run, files, options):
    run("in/deep/b.txt --output-dir out")
    before = contents("out")
    write(files)
    with pytest.raises(SettingError, match="b.jsonl: .*--overwrite"):
        run(f"in/deep/b.txt --output-dir out {options}")
    assert contents("out") == before
    assert run(f"in/deep/b.txt --output-dir out {options} --overwrite")[1] == ""
    assert "1 of 1" in run(f"in/deep/b.txt --output-dir out {options}")[1]


def test_a_model_is_known_by_its_files(run):
    write({"model/weights": "one"})
    run("in/empty.txt --output-dir out --model model")
    os.rename("model", "moved")
    assert "1 of 1" in run("in/empty.txt --output-dir out --model moved")[1]
    write({"moved/weights": "two"})
    with pytest.raises(SettingError, match="another text, model"):
        run("in/empty.txt --output-dir out --model moved")


def test_journals_of_format_1_are_read_and_later_ones_refused(run, monkeypatch):
    monkeypatch.setattr(corpus_runs.OutputFolder, "origin", lambda *_: "same")
    entry = '\n{"version": %d, "output": "a.jsonl", "origin": "same"}'
    write({"out/a.jsonl": "done", f"out/{JOURNAL}": entry % 1})
    assert "1 of 1" in run("in/a.txt --output-dir out")[1]
    write({f"out/{JOURNAL}": entry % 2})
    with pytest.raises(SsprpnError, match="upgrade"):
        run("in/a.txt --output-dir out")


@pytest.mark.parametrize("processes", [1, 2])
def test_a_bad_file_does_not_stop_the_others(run, processes):
    Path("in/bad.txt").write_bytes(TEXT.encode() + b"caf\xe9\n")
    write({"in/scan.pdf": "x", "in/c.jsonl": '{"version": 2, "text": "Lost.", "sentences": []}'})
    result = CliRunner().invoke(app, f"in --output-dir out --processes {processes}")
    assert "pdftotext" in result.stderr and "c.jsonl:1" in result.stderr
    assert "bad.txt:15: not UTF-8" in result.stderr and "3 of 6" in str(result.exception)
    assert sorted(contents("out")) == ["a.jsonl", "deep/b.jsonl", "empty.jsonl"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--output-dir out", "needs files"),
        ("gone.txt --output-dir out", "no such file"),
        ("in --output-dir in", "taken for inputs"),
        ("in --output-dir in/a.txt", "this is a file"),
        ("in/a.txt --output-dir in -f readable --overwrite", "replace an input"),
        ("in/a.txt other/a.txt --output-dir out", "both be written"),
        ("in/a.txt other/A.md --output-dir out", "both be written"),
        ("in --output-dir out -o out.jsonl", "not both"),
        ("in/a.txt --ray auto --processes 2", "not both"),
        ("in/a.txt -o in", "--output-dir"),
    ],
)
def test_mistakes_are_named_before_any_work(run, arguments, cause):
    write({"other/a.txt": "x", "other/A.md": "x"})
    before = contents(".")
    with pytest.raises(SsprpnError, match=cause):
        run(arguments)
    assert contents(".") == before


def test_texts_in_the_output_folder_and_in_linked_folders_are_inputs(run):
    write({"in/old/a.txt": "Cats purr.", "far/c.txt": "Birds sing."})
    Path("in/link").symlink_to("../far")
    with pytest.raises(SettingError, match="replace an input"):
        run("in --output-dir in/old -f readable --overwrite")
    run("in --output-dir in/old")
    assert {"old/a.jsonl", "link/c.jsonl"} < contents("in/old").keys()
    assert "5 of 5" in run("in --output-dir in/old")[1]


def test_a_file_named_twice_has_one_output(run):
    outputs = name_outputs([Path("in/a.txt"), Path("in")], Path("out"), ".mrg")
    assert [*map(str, outputs.values())] == ["out/a.mrg", "out/deep/b.mrg", "out/empty.mrg"]


@pytest.fixture
def run_apart(run, monkeypatch):
    """As `run`, in the batches that another process makes."""
    monkeypatch.setattr(corpus_runs, "PROCESSOR", PROCESSOR)
    return run


def test_a_killed_run_goes_on_and_leaves_nothing_behind(run_apart):
    write({f"in/{k:02}.txt": TEXT for k in range(30)})
    arguments = "in --output-dir out --processes 2"
    command = [*COMMAND, *arguments.split(), "--device", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        wait_for(Path("out/01.jsonl").exists)
        process.kill()
        # The pipe closes only once the workers have ended too.
        process.communicate(timeout=60)
    write({"out/.29.jsonl.0123abcd.part": "half"})
    done = {path: path.stat().st_ino for path in Path("out").glob("??.jsonl")}
    assert 2 <= len(done) < 30
    assert f"{len(done)} of 33 files" in run_apart(arguments)[1]
    assert done == {path: path.stat().st_ino for path in done}
    run_apart("in --output-dir whole")
    assert contents("out") == contents("whole")


def test_ray_gives_the_same_output_although_a_worker_is_killed(run_apart, ray_address):
    import psutil  # Ray brings it

    def busy_workers():
        children = psutil.Process().children(recursive=True)
        return [c for c in children if c.as_dict(["name"], "")["name"].startswith("ray::_run")]

    run_apart("in --output-dir here")
    command = [*COMMAND, "--ray", ray_address, "--device", "cpu"]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, "in/a.txt", "-f", "jsonl"], **pipes) as process:
        wait_for(busy_workers)[0].kill()
        output, news = process.communicate(timeout=300)
    assert (output, process.returncode) == (contents("here")["a.jsonl"], 0), news
    subprocess.run([*command, "in", "--output-dir", "there"], check=True, timeout=300)
    assert contents("there") == contents("here")
    failed = subprocess.run([*command, "in/a.txt", "--model", "absent"], timeout=300, **pipes)
    assert failed.returncode == 1 and b"error: absent: cannot load" in failed.stderr
