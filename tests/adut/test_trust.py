from spacy_ssprpn.adut.bases import BioLabeller, TagsOnly
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.explanation import Explainer
from spacy_ssprpn.adut.fitting.samples import Case
from spacy_ssprpn.adut.fitting.trust import fit_trust
from spacy_ssprpn.adut.polls import Poll, Vote
from spacy_ssprpn.adut.pooling import LogOddsPool
from spacy_ssprpn.adut.profile import bundled_profile
from spacy_ssprpn.adut.protocol import as_base
from spacy_ssprpn.adut.trust import trust_in
from spacy_ssprpn.structures.frames import Argument, Frame, Query, ScoredFrame
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.spelling import Spelling

FED = "(S (NP (DT The) (NN {})) (VP (VBD fed) (NP (DT the) (JJ old) (NN cat)) (NP (NN fish))))"
SOUND = {(0, 2): {"ARG0": 1.0}, (3, 6): {"ARG2": 1.0}, (6, 7): {"ARG1": 1.0}}
FLAWED = {(0, 2): {"ARG0": 1.0}, (3, 5): {"ARG2": 1.0}, (5, 7): {"ARG1": 1.0}}


def test_each_kind_of_tagging_error_lowers_the_bundled_trust(target):
    fed = target(FED.format("boy"), "fed")
    line = bundled_profile(has_scores=False).tuning["pooling"]["trust_line"]
    missing_object = {(0, 2): {"ARG0": 1.0}, (3, 6): {"ARG2": 1.0}}
    cut_phrase = SOUND | {(0, 2): {}, (1, 2): {"ARG0": 1.0}}
    for flawed in missing_object, cut_phrase, FLAWED:
        assert trust_in([(fed, flawed)], line) < trust_in([(fed, SOUND)], line) - 0.5


def test_tags_like_the_teachers_are_trusted_and_tags_like_the_bases_are_not(target):
    gold = Frame(2, "feed.01", tuple(Argument(*at, *roles) for at, roles in SOUND.items()))
    targets = [target(FED.format(f"boy{number}"), "fed") for number in range(300)]
    cases = [Case(Poll(ScoredFrame(2, "feed.XX", FLAWED), target=each), gold) for each in targets]
    line = fit_trust(cases)
    assert trust_in([(targets[0], FLAWED)], line) < 1 < 6 < trust_in([(targets[0], SOUND)], line)


def test_the_bundled_trust_goes_by_the_sentence_alone(read):
    tags = {
        "boy": "B-ARG0 I-ARG0 B-V B-ARG2 I-ARG2 I-ARG2 B-ARG1".split(),
        "girl": "B-ARG0 I-ARG0 B-V B-ARG2 I-ARG2 B-ARG1 I-ARG1".split(),
    }
    base = BioLabeller(lambda words: [tags[words[1]]])
    adut = Adut(base, bundled_lexicon(), bundled_profile(has_scores=False), ["phrases"])
    words, trees = zip(*(read(FED.format(noun)) for noun in tags), strict=True)
    (sound,), (flawed,) = adut.poll([*map(Query, words)], lambda at: [[trees[k]] for k in at])
    assert sound.trust > 4 > 1 > flawed.trust
    ((alone,),) = adut.poll([Query(words[0])], lambda at: [[trees[0]]])
    assert alone.trust == sound.trust
    explainer = Explainer(adut, Spelling(words[0]), Query(words[0]), lambda _: [[trees[0]]], True)
    assert f"this sentence: {sound.trust:.1f}" in str(explainer.explain(2))


def test_a_trusted_tagger_is_asked_about_no_variant(read):
    words, tree = read(FED.format("boy"))
    profile = bundled_profile(has_scores=False)
    always = {"window": {"slopes": [], "offsets": {"main clause": 1}}}
    profile = profile.with_tables(tuning=profile.tuning | {"gate": always})

    def tried(tags):
        base = BioLabeller(lambda words: [f"B-ARG0 I-ARG0 B-V B-ARG2 I-ARG2 {tags}".split()])
        adut = Adut(base, bundled_lexicon(), profile, ["phrases", "window"])
        return adut.poll([Query(words)], lambda _: [[tree]])[0][0].tried

    assert (tried("I-ARG2 B-ARG1"), tried("B-ARG1 I-ARG1")) == (["phrases"], ["phrases", "window"])


def test_trust_holds_a_tag_against_one_variant_and_yields_to_several(target):
    fed, pool = target(FED.format("boy"), "fed"), LogOddsPool({"weights": {}})
    against = Vote("other", ("other", "words"), {(0, 2): {"ARG1": 1.0}}, frozenset(range(7)), 4.0)

    def role(trust, votes):
        poll = Poll(ScoredFrame(2, "feed.XX", SOUND), [against] * votes, target=fed, trust=trust)
        scores = pool.pool([poll])[0].spans[0, 2]
        return max(scores, key=scores.get)

    assert [role(0, 1), role(5, 1), role(5, 3)] == ["ARG1", "ARG0", "ARG1"]


def test_tags_only_hides_scores_senses_and_second_choices(scripted):
    spans = {(0, 1): {"ARG0": 0.6, "ARG1": 0.3}, (2, 3): {"ARG1": 0.2}}
    base = TagsOnly(as_base(scripted({"Ann gazed on": {1: spans}})))
    assert base.label([Query(("Ann", "gazed", "on"))]) == [
        [ScoredFrame(1, "gaze.XX", {(0, 1): {"ARG0": 1.0}})]
    ]
