import pytest

from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.labeller.indexing import build_index
from spacy_ssprpn.pipeline.labeller.light_verbs import nouns_pointed_at, without_stray_pointers
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.labeller.rolesets import RolesetIndex
from spacy_ssprpn.structures.frames import Argument, Frame, Query, ScoredFrame
from spacy_ssprpn.structures.lexicon.frame_files import Alias, Role, Roleset
from spacy_ssprpn.structures.sentences import Sentence


def without_scores(frames):
    return [(f.predicate, f.roleset, [a[:3] for a in f.arguments], f.particles) for f in frames]


def test_it_learns_predicates_rolesets_roles_and_particles(overfitted, toy_treebank):
    found = overfitted[1].frames([Query(sentence.words) for sentence in toy_treebank])
    assert [*map(without_scores, found)] == [without_scores(s.frames) for s in toy_treebank]


def test_given_predicates_come_back_in_their_order_across_windows(overfitted):
    words = ("Ann", "fed", "the", "old", "cat", ".") * 60
    frames, none = overfitted[1].label([Query(words, (355, 1, 2)), Query(words, ())])
    assert [frame.predicate for frame in frames] == [355, 1, 2]
    assert frames[0].spans and all(start > 160 for start, _ in frames[0].spans)
    assert none == []


def test_spans_hold_distributions_and_avoid_the_predicate(overfitted, toy_treebank):
    ((frame,),) = overfitted[1].label([Query(toy_treebank[0].words, (3,))])
    assert frame.spans
    for (start, end), roles in frame.spans.items():
        assert 0 <= start < end <= 6 and not start <= 3 < end
        assert 0 < sum(roles.values()) <= 1.001


def test_a_predicate_outside_the_sentence_is_refused(overfitted):
    with pytest.raises(InputError, match="outside"):
        overfitted[1].label([Query(("Hello",), (1,))])


def test_the_parsers_states_spare_the_labeller_an_encoder_pass(overfitted):
    parser, labeller = overfitted
    words = ("Ann", "fed", "the", "cat", ".")
    alone = labeller.label([Query(words)])
    passes = []
    with parser.encoder.register_forward_hook(lambda *_: passes.append(1)):
        (states,) = parser.encode([words])
        parser.parse([words], states=[states])
        assert labeller.label([Query(words, states=states)]) == alone
    assert len(passes) == 1


def test_states_of_other_words_are_not_used(overfitted):
    parser, labeller = overfitted
    query = Query(("The", "dog", "slept", "today"))
    (others,) = parser.encode([("Ann", "fed", "the", "cat")])
    assert labeller.label([query._replace(states=others)]) == labeller.label([query])


@pytest.fixture
def index(toy_treebank):
    def roleset(name, *labels):
        roles = tuple(Role(label=k, description="", function="PAG", links=()) for k in labels)
        return Roleset(name, "", (Alias(name[:-3], "v"),), roles, ())

    inventory = [roleset("stop.01", "ARG0"), roleset("stop.02", "ARG2"), roleset("stop_by.04")]
    inventory += [roleset("reelect.01"), roleset("elect.01"), roleset("base.01")]
    return RolesetIndex(**build_index(toy_treebank, inventory))


@pytest.mark.parametrize(
    "words, rolesets",
    [
        (["Stopped", "it"], {"stop.01", "stop.02"}),
        (["stopping", "by"], {"stop.01", "stop.02", "stop_by.04"}),
        (["slept"], {"sleep.01"}),
        (["spoon-fed"], {"feed.01"}),
        (["blorked"], {"blork.01"}),
        (["tokenized"], {"tokenize.01"}),
        (["re-stopped"], {"restop.01"}),
    ],
)
def test_roleset_choices(index, words, rolesets):
    assert {choice.roleset for choice in index.choices(words, 0)} == rolesets


def test_core_roles_are_those_of_all_senses(index):
    assert index.core_roles("stop.01") == {"ARG0", "ARG2", "ARGA"}
    assert index.core_roles("feed.01") is None


@pytest.mark.parametrize(
    "text, roleset, is_one_verb",
    [
        ("re - elected", "reelect.01", True),
        ("co - stopped", "costop.01", True),
        ("US - based", "base.01", False),
    ],
)
def test_a_hyphenated_verb_is_known_whole(index, text, roleset, is_one_verb):
    words = text.split()
    assert [choice.roleset for choice in index.choices(words, 2)] == [roleset]
    assert [index.opens_compound(words, k) for k in range(3)] == [is_one_verb, is_one_verb, False]


def test_a_light_verbs_pointer_gets_a_frame_or_goes():
    light = ScoredFrame(1, "take.LV", {(2, 4): {"ARGM-PRR": 0.9}, (0, 1): {"ARGM-PRR": 0.1}})
    assert nouns_pointed_at([(0, light)]) == [(0, 3)]
    assert nouns_pointed_at([(0, light), (0, ScoredFrame(3, "nap.01", {}))]) == []
    verb, noun = Frame(1, "take.LV", (Argument(3, 4, "ARGM-PRR"),)), Frame(3, "nap.01", ())
    assert without_stray_pointers([verb, noun]) == [verb, noun]
    assert without_stray_pointers([verb]) == [Frame(1, "take.LV", ())]


def test_extending_a_model_changes_none_of_its_answers(overfitted, toy_treebank):
    new = Sentence(("Ann", "blorked"), frames=(Frame(1, "blork.07", (Argument(0, 1, "ARG5"),)),))
    labeller, queries = overfitted[1], [Query(sentence.words) for sentence in toy_treebank]
    extended = labeller.extended([new])
    assert extended.can_learn([new]) and not labeller.can_learn([new])
    assert [*map(without_scores, extended.frames(queries))] == [
        *map(without_scores, labeller.frames(queries))
    ]


def test_a_word_tagged_as_a_verb_is_a_predicate(overfitted, toy_treebank):
    words = toy_treebank[0].words
    tags = ("NNP", "VBD", "DT", "VBN", "NN", ".")
    for known_tags, predicates in (((), [1]), (tags, [1, 3])):
        (frames,) = overfitted[1].frames([Query(words, tags=known_tags)])
        assert [frame.predicate for frame in frames] == predicates


def test_tagged_verbs_are_predicates_in_every_window(overfitted, toy_treebank):
    words, tags = 60 * toy_treebank[0].words, 60 * ("NNP", "VBD", "DT", "VBN", "NN", ".")
    (frames,) = overfitted[1].frames([Query(words, tags=tags)])
    assert {frame.predicate for frame in frames} >= set(range(3, len(words), 6))


def test_only_a_new_sense_raises_the_rate_of_the_rolesets(overfitted, toy_treebank):
    labeller = Labeller.from_files(overfitted[1].extended(toy_treebank).to_files())
    assert labeller.extended(toy_treebank).head.rolesets.features.rate_scale == 1
    new = Sentence(toy_treebank[0].words, frames=(Frame(1, "feed.77", ()),))
    assert labeller.extended([new]).head.rolesets.features.rate_scale > 1
    assert labeller.head.rolesets.features.rate_scale == 1
