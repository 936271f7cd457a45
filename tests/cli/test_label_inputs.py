import pytest

from spacy_ssprpn.errors import InputError
from spacy_ssprpn.training.distillation.shards import ShardFolder


def test_label_reads_all_text_in_a_folder_and_keeps_its_result_on_a_failure(run, teacher, write):
    folder = write("Ann slept", "texts/a.txt").parent
    write('{"text": "Bob woke"}', "texts/b.jsonl")
    (folder / "link").symlink_to(write("<p>Cy <i>ran</i>", "far/c.html").parent)
    write(b"\x89PNG", "texts/d.png")
    labels, expected = folder / "labels", [("Ann", "slept"), ("Bob", "woke"), ("Cy", "ran")]
    assert "d.png" in run("label", teacher, folder, "-o", labels)
    run("label", teacher, folder, "-o", labels)
    with pytest.raises(InputError, match="bad.txt:1"):
        run("label", teacher, write(b"caf\xe9", "bad.txt"), "-o", labels, "--overwrite")
    assert [each.words for each in ShardFolder(labels).sentences(seed=0)] == expected


def test_label_takes_the_options_that_its_refusals_name(run, teacher, write, tmp_path):
    path = write("title,body\nAnn slept.,Bob woke.\n", "in.txt")
    with pytest.raises(InputError, match="--text-column.*--input-format text"):
        run("label", teacher, path, "-o", tmp_path / "labels")
    for column, name in ("title", "Ann"), ("body", "Bob"):
        run(
            "label",
            teacher,
            path,
            "-o",
            tmp_path / "labels",
            "--text-column",
            column,
            "--overwrite",
        )
        assert [each.words[0] for each in ShardFolder(tmp_path / "labels").sentences(0)] == [name]
