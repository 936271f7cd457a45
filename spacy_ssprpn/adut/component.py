"""Adds `adut_srl`, the component that finds roles with a frozen labeller and rewritten text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.frames import DocFrame
from ..annotations.plain_data import write_frames, write_spelling
from ..annotations.sentences import DocSentence, marked_sentences
from ..annotations.storage.layers import FRAMES
from ..errors import ModelError, SettingError
from ..pipeline.components.base import Component
from ..pipeline.components.devices import working_device
from ..pipeline.components.examples import score_frames
from ..pipeline.components.runtime import guard_fork
from ..pipeline.components.weights import Weights
from ..pipeline.labeller.component import make_queries
from ..pipeline.languages import language_problem, weights_for
from ..pipeline.models.base import Model
from ..pipeline.models.batching import batch_sizes, stretches
from ..pipeline.models.storage import Files
from ..pipeline.parser.model import Parser
from ..pipeline.sentences.finding import model_words
from ..pipeline.sentences.splitters import read_splitter
from ..structures.frames import Query
from ..structures.lexicon.lookups import Lexicon, bundled_lexicon, empty_lexicon
from ..structures.spelling import Spelling
from .bases import set_language, stored_parts
from .engine import DEFAULT_MAX_VARIANTS, Adut
from .explanation import Explainer, Explanation
from .profile import Profile, bundled_profile
from .protocol import as_base
from .respelling.language import SpellingTables, bundled_spelling
from .transformations import RESPELL, find_transformation
from .trees import TreeFinder

_INDEX = "adut.json"
_FORMAT_VERSION = 3
_CODE = re.compile(r"(`+)[^`]+\1|<(code|kbd|pre|samp|tt)\b.*?</\2>", re.DOTALL | re.IGNORECASE)


@Language.factory(
    "adut_srl",
    assigns=["doc._.frames", "token.is_sent_start"],
    default_config={
        "base": {"@misc": "spacy_ssprpn.Labeller.v1"},
        "weights": None,
        "profile": None,
        "transformations": None,
        "weighted": True,
        "min_doubt": None,
        "max_variants": DEFAULT_MAX_VARIANTS,
        "filtered": True,
        "parsers": [],
        "dependencies": False,
        "device": "auto",
    },
    default_score_weights={"role_f": 1.0},
)
def make_adut_srl(
    nlp: Language,
    name: str,
    base: Any,
    weights: str | None,
    profile: str | None,
    transformations: list[str] | None,
    weighted: bool,
    min_doubt: float | None,
    max_variants: int,
    filtered: bool,
    parsers: list[str],
    dependencies: bool,
    device: str,
) -> "AdutSrl":
    if not hasattr(base, "label"):
        raise SettingError(
            f"{base!r} cannot be the base: it has no `label` method. For trained weights use "
            '{"@misc": "spacy_ssprpn.Labeller.v1", "path": FOLDER}.'
        )
    # The engine is built on first use, but a misspelt name should fail here.
    for transformation in transformations or ():
        find_transformation(transformation)
    settings = {
        "transformations": transformations,
        "weighted": weighted,
        "min_doubt": min_doubt,
        "max_variants": max_variants,
        "filtered": filtered,
    }
    return AdutSrl(nlp, name, base, weights, profile, settings, parsers, dependencies, device)


class AdutSrl(Component, Pipe):
    """Gives each sentence its frames. `settings` are those of its engine, `Adut`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        base: Any,
        weights: str | None,
        profile: str | None,
        settings: Mapping[str, Any],
        parsers: Sequence[str],
        dependencies: bool,
        device: str,
    ) -> None:
        Component.__init__(self, nlp, name, device, weights)
        for part in stored_parts(base):
            part.path = part.path or weights_for(weights, nlp.vocab.lang)
            if problem := language_problem(part.path, nlp.vocab.lang):
                raise ModelError(problem)
        is_named = RESPELL in "+".join(settings["transformations"] or ()).split("+")
        if self.language != "en" and is_named:
            raise SettingError(f"{RESPELL} knows only English, not {self.language!r}.")
        self._may_respell = is_named or nlp.vocab.lang == "en"
        if stored_parts(base):
            self.sharing.readers.append(name)
        self.base, self.dependencies = base, dependencies
        self._profile, self._settings = profile, settings
        self._engine: Adut | None = None
        # In English, the first parser stands in where a Doc has no labelled tree.
        self._parsers = [Weights(Parser, path) for path in (weights, *parsers)]
        self._set_language(self.language == "en")
        for model in self.learners() + self._parsers:
            self._adopt(model)
        self.sharing.respell = self._respell

    def _set_language(self, is_english: bool) -> None:
        self._is_english, self._spelling = is_english, bundled_spelling() if is_english else None
        set_language(self.base, is_english)
        self._models: dict[str, Weights[Any]] = {
            **{f"base{number}": part for number, part in enumerate(stored_parts(self.base))},
            **{f"parser{k}": parser for k, parser in enumerate(self._parsers) if k or is_english},
        }

    def _build_engine(self, lexicon: Lexicon, profile: Profile) -> Adut:
        spelling = self._spelling if self._may_respell else None
        return Adut(self.base, lexicon, profile, spelling=spelling, **self._settings)

    def _read_profile(self) -> Profile:
        if self._profile is not None:
            return Profile.from_folder(Path(self._profile))
        if self._is_english:
            return bundled_profile(as_base(self.base).gives_probabilities)
        if self._settings["transformations"] and self._settings["filtered"]:
            raise SettingError(
                f"The bundled profile of {self.name} is English, and this pipeline is not. Set "
                "`profile` to a folder from `spacy-ssprpn adut fit`, or `filtered` to false."
            )
        return Profile.count([])

    @property
    def engine(self) -> Adut:
        if self._engine is None:
            lexicon = bundled_lexicon() if self._is_english else empty_lexicon()
            self._engine = self._build_engine(lexicon, self._read_profile())
        return self._engine

    def learners(self) -> list[Weights[Any]]:
        return [*stored_parts(self.base)]

    def after_training(self, models: Sequence[Model]) -> None:
        """Take the parser that was trained with the base, so that no stale encoder is saved."""
        encoders = [weights.get().encoder for weights in self.learners()]
        for model in models:
            if isinstance(model, Parser) and model.encoder in encoders:
                self._parsers[0].value = model
        if self._engine:  # It remembers which words and senses the base knew.
            self._engine = self._build_engine(self._engine.lexicon, self._engine.profile)

    def frames_for(self, doc: Doc, predicates: Sequence[int]) -> Doc:
        """Annotate `doc` for exactly the predicates at these token indices."""
        self._annotate([doc], predicates)
        return doc

    def explain(self, frame: DocFrame) -> Explanation:
        """Label an item of `doc._.frames` again, and return an explanation of every step."""
        token = frame.predicate
        (sentence,) = marked_sentences(token.doc[token.i : token.i + 1])
        return self._explain(sentence, token.i)[token.i]

    def explain_all(self, doc: Doc) -> dict[int, Explanation]:
        """Explain every frame, by its predicate's token index. Each sentence is run only once."""
        return {i: e for each in marked_sentences(doc[:]) for i, e in self._explain(each).items()}

    def _explain(self, sentence: DocSentence, only: int | None = None) -> dict[int, Explanation]:
        guard_fork()
        frames, are_found = sentence.require(FRAMES)
        if not frames:
            return {}
        # All the predicates are run, since they draw on one cap of variants.
        predicates = tuple(frame.predicate for frame in frames)
        (spelling,), (query,), finder = self._prepare(
            [sentence], [Query(model_words(sentence), predicates)]
        )
        explainer = Explainer(self.engine, spelling, query, finder, are_found)
        indices = {sentence[at].i for at in predicates} if only is None else {only}
        positions = {index: sentence.word_at(index) for index in sorted(indices)}
        return {index: explainer.explain(at) for index, at in positions.items() if at is not None}

    def score(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        return score_frames(examples)

    def _annotate(self, docs: list[Doc], predicates: Sequence[int] | None = None) -> None:
        """Label the sentences in chunks, so that a huge Doc's votes are never all in memory."""
        reading = self._read(docs)
        queries = make_queries(reading, predicates)
        most = batch_sizes(working_device(self.device)).tokens
        is_read = self.sharing.is_read_after(self.name)
        for part in stretches([len(query.words) for query in queries], most):
            sentences = reading.sentences[part]
            spellings, asked, finder = self._prepare(sentences, queries[part])
            answers = self.engine.label(asked, finder)
            for sentence, spelling, frames in zip(sentences, spellings, answers, strict=True):
                write_frames(sentence, spelling.written_frames(frames), predicates is None)
                if spelling.intended != sentence.intended:
                    write_spelling(sentence, spelling.intended)
            if is_read:
                reading.states[part] = [query.states for query in asked]
        self._pass_on(reading)

    def _respell(self, sentence: DocSentence) -> Spelling:
        return self.engine.respelt(Query(model_words(sentence)), _in_code(sentence))[0]

    def _prepare(
        self, sentences: list[DocSentence], written: list[Query]
    ) -> tuple[Sequence[Spelling], list[Query], TreeFinder]:
        """Respell the queries, and give them the states, tags and trees that the base can use."""
        pairs = map(self.engine.respelt, written, map(_in_code, sentences))
        spellings, respelt = zip(*pairs, strict=True)
        labellers = stored_parts(self.base)
        queries = labellers[0].ready().with_states(respelt) if labellers else list(respelt)
        fitting = [None if s.is_reshaped else t for t, s in zip(sentences, spellings, strict=True)]
        fallback = self._parsers[0] if self._is_english else None
        finder = TreeFinder(fitting, queries, fallback, self._parsers[1:], self.dependencies)
        # A bundled labeller finds more predicates with tags, and its parser needs no second pass.
        if labellers and labellers[0].path == self._parsers[0].path:
            finder.find([k for k, q in enumerate(queries) if q.predicates is None and not q.tags])
            for index, tree in finder.trees.items():
                queries[index] = queries[index]._replace(tags=tree.tags)
            if self._is_english and finder.trees:
                self.sharing.foreign_notice.check(sentences, [query.tags for query in queries])
        return spellings, queries, finder

    def _to_files(self) -> dict[str, bytes]:
        """Return the files to save. An encoder that several models share is stored once."""
        stored: dict[bytes, str] = {}
        models = {
            key: {
                name: stored.setdefault(content, f"{key}.{name}")
                for name, content in model.get().to_files().items()
            }
            for key, model in self._models.items()
        }
        index = {
            "version": _FORMAT_VERSION,
            "english": self._is_english,
            "spelling": self._spelling is not None,
            "models": models,
            "folders": self._folders(),
        }
        return {
            _INDEX: json.dumps(index).encode(),
            **{name: content for content, name in stored.items()},
            **self.engine.lexicon.files,
            **self.engine.profile.files,
            **(self._spelling.files if self._spelling else {}),
            **self.splitter.to_files(),
        }

    def _from_files(self, files: Files, source: str) -> None:
        remedy = "Save the pipeline again, or copy it whole."
        try:
            index = upgrade(json.loads(files[_INDEX]))
            self._set_language(index["english"])
            # Where the config names another folder than it did at saving, that folder wins.
            saved = {key for key, _ in self._folders().items() & index["folders"].items()}
            for key in saved & self._models.keys():
                names = index["models"][key]
                self._models[key].restore({name: files[at] for name, at in names.items()})
            if index["spelling"]:
                self._spelling = SpellingTables(files, source)
        except KeyError as error:
            raise ModelError(f"{source} lacks {error}. {remedy}") from error
        except (ValueError, TypeError) as error:
            raise ModelError(f"Cannot load {_INDEX} and its models in {source}: {error}") from error
        self.splitter = read_splitter(files, source)
        profile = Profile(files, source) if "profile" in saved else self._read_profile()
        self._engine = self._build_engine(Lexicon(files, source), profile)

    def _folders(self) -> dict[str, str | None]:
        return {"profile": self._profile} | {key: m.path for key, m in self._models.items()}


def _in_code(sentence: DocSentence) -> Sequence[int]:
    """Return the positions of the words that the sentence's markup shows to be code."""
    if sentence.words is sentence.tokens.texts:
        return ()
    span = sentence.doc.char_span(sentence.start_char, sentence.end_char, alignment_mode="expand")
    assert span is not None
    marked = [range(*match.span()) for match in _CODE.finditer(span.text)]
    offsets = (start - span.start_char for start in sentence.starts)
    return [at for at, offset in enumerate(offsets) if any(offset in each for each in marked)]


def upgrade(index: dict[str, Any]) -> dict[str, Any]:
    """Bring the index of an earlier format up to today's."""
    if index["version"] not in range(1, _FORMAT_VERSION + 1):
        raise ModelError(f"it has format {index['version']}; upgrade spacy-ssprpn")
    # Format 1 holds the English parts in any language. Formats 1 and 2 have no spelling tables.
    return {"english": True, "spelling": False} | index
