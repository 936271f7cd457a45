import pytest

from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.distillation.shards import ShardFolder


def start(path, origin, count):
    folder = ShardFolder(path)
    folder.begin(origin, [], overwrite=True)
    for number in range(count):
        write_corpus(folder.shard(number), [[Sentence((origin,))]])
    return folder


def words(path):
    return [sentence.words[0] for sentence in ShardFolder(path).sentences(seed=0)]


def test_earlier_shards_stay_until_their_replacement_is_whole(tmp_path):
    start(tmp_path, "old", 3).finish(3)
    start(tmp_path, "failed", 2)
    assert not start(tmp_path, "new", 1).shard(1).exists()
    assert words(tmp_path) == ["old"] * 3
    start(tmp_path, "new", 0).finish(1)
    assert words(tmp_path) == ["new"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["00000.spacy", "shards.json"]


def test_a_users_own_numbered_files_are_not_taken_for_shards(tmp_path):
    (tmp_path / "00007.spacy").write_text("mine")
    with pytest.raises(SettingError, match="did not write this"):
        start(tmp_path, "new", 1)
