import json
import re

import pytest
from spacy.vocab import Vocab

from spacy_ssprpn.annotations.plain_data import make_doc
from spacy_ssprpn.annotations.readers.convert import convert
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.output.records import to_record

TEXT = """\
words: Police arrested him today
tree:  (S (NP-SBJ (NNS Police))
        (VP (VBD arrested) (NP (PRP him)) (NP-TMP (NN today))))
frame: [ARG0 Police] [arrest.01 arrested] [ARG1 him] [ARGM-TMP today]
"""


@pytest.fixture
def converted(write, tmp_path):
    return lambda text, name="a.marked", **options: convert(
        [write(text, name)], tmp_path / "out.spacy", **options
    )


@pytest.mark.parametrize(
    "meant, typos, line",
    [
        ("ARG0", "ARGO arg0 A0 AGR0 ARG0:", 4),
        ("ARG1", "ARGl ARG11 ARG-1", 4),
        ("ARGM-TMP", "ARGM-TPM ARG-TMP ARGM_TMP ARGM-TEMP TMP AM-TMP", 4),
        ("arrest.01", "arrest.1 Arrest.01 arrest.O1 arest.01 arrested.01 arrest.", 4),
        ("VP", "Vp PV", 3),
        ("VBD", "VDB vbd", 3),
        ("SBJ", "SUBJ sbj", 2),
    ],
)
def test_a_near_miss_is_refused(converted, tmp_path, meant, typos, line):
    for typo in typos.split():
        message = f"a.marked:{line}: unknown .* {re.escape(typo.rstrip('.'))}; did you mean {meant}"
        with pytest.raises(InputError, match=message + r"\?"):
            converted(TEXT.replace(meant, typo))
    assert not (tmp_path / "out.spacy").exists()


def test_all_slips_are_listed_at_once(converted):
    text = TEXT.replace("ARG0", "ARG1") + TEXT.replace("(NP ", "(Np ")
    with pytest.raises(InputError, match=r":4: arrest.01 has ARG1 twice.*\n.*:7: .*Np.*\n.*--new"):
        converted(text)


def test_a_phrase_label_is_not_taken_for_a_tag(converted):
    with pytest.raises(InputError, match=r":3: ADVP is a phrase label"):
        converted(TEXT.replace("(NP-TMP (NN today))", "(ADVP today)"))


def test_one_role_cannot_have_two_names(converted):
    with pytest.raises(InputError, match=":10: ARG0 of arrest.01 is named both"):
        converted(f"{TEXT}names: [ARG0 cop]\n{TEXT}names: [ARG0 catcher]")


@pytest.mark.parametrize(
    "old, new",
    [
        ("arrest.01", "arrest.07"),
        ("arrest.01", "nab.01"),
        ("arrest", "vaxx"),
        ("ARGM-TMP", "ARGM-SOURCE"),
        ("ARGM-TMP", "C-ARG1"),
        ("NNS", "GROUP"),
    ],
)
def test_a_truly_new_label_is_taken(converted, old, new):
    assert converted(TEXT.replace(old, new)).frames == 1


def test_a_near_miss_can_be_vouched_for(converted):
    text = TEXT.replace("ARGM-TMP", "R-ARGM-TMQ").replace("NNS", "NNG")
    assert converted(text, new_labels=["ARGM-TMQ", "NNG"]).frames == 1


def test_brackets_and_records_are_checked_too(converted, toy_treebank):
    with pytest.raises(InputError, match=r"a.mrg:3: .*did you mean NP\?"):
        converted("\n(S (VP (VB Go))\n (Np (NN home)))", "a.mrg")
    record = json.dumps(to_record(make_doc(Vocab(), toy_treebank)))
    with pytest.raises(InputError, match=r"a.jsonl:2: .*did you mean ARG0\? \(in 'Ann fed"):
        converted(f"{record}\n{record.replace('ARG0', 'ARGO')}", "a.jsonl")


def test_another_treebanks_labels_are_no_typos(converted):
    assert converted("(IP (NP (NR 北京)) (VP (VV 下雨)) (PU 。))", "a.mrg").trees == 1
