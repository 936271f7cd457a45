"""`adut_srl`: semantic roles from a frozen base labeller, helped by rewriting its input."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.segmentation import DocSentence, marked_sentences
from ..annotations.store import require_frames, write_frames
from ..annotations.views import DocFrame
from ..errors import ModelError, SettingError
from ..pipeline.components.base import Component
from ..pipeline.components.devices import working_device
from ..pipeline.components.examples import score_frames
from ..pipeline.components.runtime import guard_fork, language_problem
from ..pipeline.components.weights import Weights
from ..pipeline.labeller.component import make_queries
from ..pipeline.models.base import Model
from ..pipeline.models.batching import batch_sizes, stretches
from ..pipeline.models.bundled import is_bundled
from ..pipeline.models.storage import Files
from ..pipeline.parser.model import Parser
from ..pipeline.sentences.finding import model_words
from ..pipeline.sentences.splitters import read_splitter
from ..structures.frames import Query, RoleLabeller
from ..structures.lexicon.lookups import Lexicon, bundled_lexicon, empty_lexicon
from .bases import set_language
from .engine import DEFAULT_MAX_VARIANTS, MAX_SENTENCE_WORDS, Adut
from .explanation import Explanation, explain
from .profile import Profile, default_profile
from .protocol import as_base
from .stored import stored_parts
from .transformations import find_transformation
from .trees import TreeFinder

_INDEX = "adut.json"
_FORMAT_VERSION = 2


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
    for part in stored_parts(base):
        part.path = part.path or weights
    problem = language_problem(name, nlp.vocab.lang)
    if problem and any(is_bundled(part.path) for part in stored_parts(base)):
        raise ModelError(problem)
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
    def __init__(
        self,
        nlp: Language,
        name: str,
        base: RoleLabeller,
        weights: str | None,
        profile: str | None,
        settings: Mapping[str, Any],
        parsers: Sequence[str],
        dependencies: bool,
        device: str,
    ) -> None:
        Component.__init__(self, nlp, name, device)
        if stored_parts(base):
            self.sharing.readers.append(name)
        self.base, self.dependencies = base, dependencies
        self._profile, self._settings = profile, settings
        self._engine: Adut | None = None
        # In English, the first parser stands in where a Doc has no labelled tree.
        self._parsers = [Weights(Parser, path) for path in (weights, *parsers)]
        self._set_language(not language_problem(name, nlp.vocab.lang))
        for model in self.learners() + self._parsers:
            self._adopt(model)

    def _set_language(self, is_english: bool) -> None:
        self._is_english = is_english
        set_language(self.base, is_english)
        self._models: dict[str, Weights[Any]] = {
            **{f"base{number}": part for number, part in enumerate(stored_parts(self.base))},
            **{f"parser{k}": parser for k, parser in enumerate(self._parsers) if k or is_english},
        }

    def _new_engine(self) -> Adut:
        lexicon = bundled_lexicon() if self._is_english else empty_lexicon()
        return Adut(self.base, lexicon, self._read_profile(), **self._settings)

    def _read_profile(self) -> Profile:
        if self._profile is not None:
            return Profile.from_folder(Path(self._profile))
        if self._is_english:
            return default_profile(as_base(self.base))
        if self._settings["transformations"] and self._settings["filtered"]:
            raise SettingError(
                f"The bundled profile of {self.name} is English, and this pipeline is not. Set "
                "`profile` to a folder from `spacy-ssprpn adut fit`, or `filtered` to false."
            )
        return Profile.count([])

    @property
    def engine(self) -> Adut:
        if self._engine is None:
            self._engine = self._new_engine()
        return self._engine

    def learners(self) -> list[Weights[Any]]:
        return [*stored_parts(self.base)]

    def after_training(self, models: Sequence[Model]) -> None:
        """Take the parser that was trained with the base, so that no stale encoder is saved."""
        encoders = [weights.get().encoder for weights in self.learners()]
        for model in models:
            if isinstance(model, Parser) and model.encoder in encoders:
                self._parsers[0].value = model

    def frames_for(self, doc: Doc, predicates: Sequence[int]) -> Doc:
        """Annotate `doc` for exactly the predicates at these token indices."""
        self._annotate([doc], predicates)
        return doc

    def explain(self, frame: DocFrame) -> Explanation:
        """Work out an item of `doc._.frames` again, and keep every step."""
        token = frame.predicate
        (tokens,) = marked_sentences(token.doc[token.i : token.i + 1])
        return self._explain(tokens, [tokens.index(token)])[token.i]

    def explain_all(self, doc: Doc) -> dict[int, Explanation]:
        """By the predicate's token index. It runs each sentence once, not once a frame."""
        explanations: dict[int, Explanation] = {}
        for tokens in marked_sentences(doc[:]):
            if positions := [frame.predicate for frame in require_frames(tokens)]:
                explanations |= self._explain(tokens, positions)
        return explanations

    def _explain(self, tokens: DocSentence, positions: list[int]) -> dict[int, Explanation]:
        guard_fork()
        predicates = set(positions)
        if len(tokens) <= MAX_SENTENCE_WORDS:
            # The other predicates draw on the same cap of variants.
            predicates.update(other.predicate for other in require_frames(tokens))
        query = Query(model_words(tokens), tuple(sorted(predicates)))
        (polls,) = self.engine.poll([query], self._tree_finder([tokens], [query]))
        poll_of = {poll.original.predicate: poll for poll in polls}
        return {tokens[at].i: explain(self.engine, query.words, poll_of[at]) for at in positions}

    def score(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        return score_frames(examples)

    def _annotate(self, docs: list[Doc], predicates: Sequence[int] | None = None) -> None:
        """Label a stretch at a time, so that the votes on a huge Doc are never all in memory."""
        reading = self._read(docs)
        queries = make_queries(reading, predicates)
        most = batch_sizes(working_device(self.device)).tokens
        is_read = self.sharing.is_read_after(self.name)
        for part in stretches([len(query.words) for query in queries], most):
            asked = self._annotate_stretch(reading.sentences[part], queries[part])
            if is_read:
                reading.states[part] = [query.states for query in asked]
        self._pass_on(reading)

    def _annotate_stretch(self, sentences: list[DocSentence], queries: list[Query]) -> list[Query]:
        labellers = stored_parts(self.base)
        if labellers:
            queries = labellers[0].ready().with_states(queries)
        finder = self._tree_finder(sentences, queries)
        # A bundled labeller finds more predicates with tags, and its parser needs no second pass.
        if labellers and labellers[0].path == self._parsers[0].path:
            finder.find([k for k, q in enumerate(queries) if q.predicates is None and not q.tags])
            for index, tree in finder.trees.items():
                queries[index] = queries[index]._replace(tags=tree.tags)
        answers = self.engine.label(queries, finder)
        for tokens, query, frames in zip(sentences, queries, answers, strict=True):
            write_frames(tokens, frames, all_predicates=query.predicates is None)
        return queries

    def _tree_finder(self, sentences: list[DocSentence], queries: list[Query]) -> TreeFinder:
        fallback = self._parsers[0] if self._is_english else None
        return TreeFinder(sentences, queries, fallback, self._parsers[1:], self.dependencies)

    def _to_files(self) -> dict[str, bytes]:
        """The index maps each model's files to stored ones, so a shared encoder is stored once."""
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
            "models": models,
            "folders": self._folders(),
        }
        return {
            _INDEX: json.dumps(index).encode(),
            **{name: content for content, name in stored.items()},
            **self.engine.lexicon.files,
            **self.engine.profile.files,
            **self.splitter.to_files(),
        }

    def _from_files(self, files: Files, source: str) -> None:
        remedy = "Save the pipeline again, or copy it whole."
        try:
            index = json.loads(files[_INDEX])
            if index["version"] not in (1, _FORMAT_VERSION):
                raise ModelError(f"it has format {index['version']}; upgrade spacy-ssprpn")
            # Format 1 holds the English parts in any language, and keeps its results.
            self._set_language(index["version"] == 1 or index["english"])
            # Where the config names another folder than it did at saving, that folder wins.
            saved = {key for key, _ in self._folders().items() & index["folders"].items()}
            for key in saved & self._models.keys():
                names = index["models"][key]
                self._models[key].restore({name: files[at] for name, at in names.items()})
        except KeyError as error:
            raise ModelError(f"{source} lacks {error}. {remedy}") from error
        except (ValueError, TypeError) as error:
            raise ModelError(f"Cannot load {_INDEX} and its models in {source}: {error}") from error
        self.splitter = read_splitter(files, source)
        profile = Profile(files, source) if "profile" in saved else self._read_profile()
        self._engine = Adut(self.base, Lexicon(files, source), profile, **self._settings)

    def _folders(self) -> dict[str, str | None]:
        return {"profile": self._profile} | {key: m.path for key, m in self._models.items()}
