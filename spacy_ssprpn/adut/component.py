"""`adut_srl`: semantic roles from a frozen base labeller, helped by rewriting its input."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..annotations.extensions import register_extensions
from ..annotations.segmentation import marked_sentences
from ..annotations.store import require_frames, write_frames
from ..annotations.views import DocFrame
from ..errors import ModelError, SettingError
from ..pipeline.components.examples import score_frames
from ..pipeline.components.runtime import (
    InEveryProcess,
    Lazy,
    annotate_stream,
    guard_fork,
    language_problem,
)
from ..pipeline.components.sharing import sharing_in
from ..pipeline.components.trainable import unpack_files
from ..pipeline.encoders.base import Encoder
from ..pipeline.labeller.component import given_queries, tags_of
from ..pipeline.layers.device import check_device
from ..pipeline.models.batching import NARROW, batch_sizes
from ..pipeline.models.states import KnownStates
from ..pipeline.models.storage import Files, Folder, write_folder
from ..pipeline.parser.model import Parser
from ..pipeline.sentences.finding import find_sentences, model_words
from ..pipeline.sentences.splitters import default_splitter, read_splitter
from ..structures.frames import Frame, Query, RoleLabeller
from ..structures.lexicon.lookups import Lexicon, bundled_lexicon, empty_lexicon
from .bases import set_language
from .engine import DEFAULT_MAX_VARIANTS, MAX_SENTENCE_WORDS, Adut
from .explanation import Explanation, explain
from .profile import Profile, default_profile
from .protocol import as_base
from .stored import StoredLabeller, StoredModel, primed, stored_parts
from .transformations import find_transformation
from .trees import TreeFinder

_INDEX = "adut.json"
_FORMAT_VERSION = 2


@Language.factory(
    "adut_srl",
    assigns=["doc._.frames", "token.is_sent_start"],
    default_config={
        "base": {"@misc": "spacy_ssprpn.Labeller.v1"},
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
    problem = language_problem(name, nlp.vocab.lang)
    if problem and any(part.path is None for part in stored_parts(base)):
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
    return AdutSrl(nlp, name, base, profile, settings, parsers, dependencies, device)


class AdutSrl(Pipe):
    def __init__(
        self,
        nlp: Language,
        name: str,
        base: RoleLabeller,
        profile: str | None,
        settings: Mapping[str, Any],
        parsers: Sequence[str],
        dependencies: bool,
        device: str,
    ) -> None:
        check_device(device)
        self._registration = InEveryProcess(register_extensions)
        self.sharing = sharing_in(nlp)
        self.sharing.has_labeller |= bool(stored_parts(base))
        self.name, self.base, self.dependencies = name, base, dependencies
        self._profile, self._settings = profile, settings
        self.splitter = default_splitter(nlp.vocab.lang)
        self._engine = Lazy(self._new_engine)
        # In English, the first parser stands in where a Doc has no labelled tree.
        self._parsers = [StoredModel(Parser, path) for path in (None, *parsers)]
        self._set_language(not language_problem(name, nlp.vocab.lang))
        models: list[StoredModel] = [*stored_parts(base), *self._parsers]
        for model in models:
            model.device, model.sharing = device, self.sharing

    def _set_language(self, is_english: bool) -> None:
        self._is_english = is_english
        set_language(self.base, is_english)
        self._models: dict[str, StoredModel] = {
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
        return self._engine.get()

    @property
    def labellers(self) -> list[StoredLabeller]:
        return stored_parts(self.base)

    @property
    def own_parser(self) -> StoredModel[Parser]:
        return self._parsers[0]

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_stream(self, self._annotate, stream, batch_size, self.own_parser.device)

    def frames_for(self, doc: Doc, predicates: Sequence[int]) -> Doc:
        """Annotate `doc` for exactly the predicates at these token indices."""
        sentences = find_sentences(doc, self.splitter)
        answers = self._label([doc], sentences, given_queries(sentences, predicates))
        for tokens, frames in zip(sentences, answers, strict=True):
            write_frames(tokens, frames, all_predicates=False)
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

    def _explain(self, tokens: Sequence[Token], positions: list[int]) -> dict[int, Explanation]:
        guard_fork()
        predicates = set(positions)
        if len(tokens) <= MAX_SENTENCE_WORDS:
            # The other predicates draw on the same cap of variants.
            predicates.update(other.predicate for other in require_frames(tokens))
        query = Query(model_words(tokens), tuple(sorted(predicates)))
        (polls,) = self.engine.poll([query], self._tree_finder([tokens]))
        poll_of = {poll.original.predicate: poll for poll in polls}
        return {tokens[at].i: explain(self.engine, query.words, poll_of[at]) for at in positions}

    def score(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        return score_frames(examples)

    def _annotate(self, docs: Sequence[Doc]) -> None:
        sentences = [tokens for doc in docs for tokens in find_sentences(doc, self.splitter)]
        queries = [Query(model_words(tokens)) for tokens in sentences]
        for tokens, frames in zip(sentences, self._label(docs, sentences, queries), strict=True):
            write_frames(tokens, frames)

    def _label(
        self, docs: Sequence[Doc], sentences: list[Sequence[Token]], queries: list[Query]
    ) -> list[tuple[Frame, ...]]:
        """A stretch at a time, so that the votes on a huge Doc are never all in memory."""
        guard_fork()
        encoder = self.labellers[0].ready().encoder if self.labellers and sentences else None
        left = self.sharing.take(docs, encoder) if encoder else {}
        frames: list[tuple[Frame, ...]] = []
        words, most = 0, (batch_sizes(encoder.device) if encoder else NARROW).tokens
        for end, tokens in enumerate(sentences, 1):
            words += len(tokens)
            if words >= most or end == len(sentences):
                stretch = slice(len(frames), end)
                frames += self._label_stretch(sentences[stretch], queries[stretch], encoder, left)
                words = 0
        return frames

    def _label_stretch(
        self,
        sentences: list[Sequence[Token]],
        queries: list[Query],
        encoder: Encoder | None,
        left: KnownStates,
    ) -> list[tuple[Frame, ...]]:
        """`left` holds the states of `encoder` that the pipeline's parser left for these Docs."""
        finder = self._tree_finder(sentences)
        if encoder is None:
            return self.engine.label(queries, finder)
        known = dict(left)
        # Where ADUT must parse for itself, and on the labeller's encoder, it parses first.
        if not left and self.engine.transformations and self.labellers[0].path is None:
            asked = [index for index, query in enumerate(queries) if query.predicates != ()]
            finder.find(asked, encoder, known)
        base = primed(self.engine.base, encoder, known, tags_of(sentences, queries, finder.trees))
        return self.engine.with_base(base).label(queries, finder)

    def _tree_finder(self, sentences: list[Sequence[Token]]) -> TreeFinder:
        fallback = self.own_parser if self._is_english else None
        return TreeFinder(sentences, fallback, self._parsers[1:], self.dependencies)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_folder(path, self._to_files())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "AdutSrl":
        return self._from_files(Folder(path), str(path))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._to_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "AdutSrl":
        return self._from_files(unpack_files(bytes_data, self.name), f"the bytes of {self.name}")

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

    def _from_files(self, files: Files, source: str) -> "AdutSrl":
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
        self._engine.value = Adut(self.base, Lexicon(files, source), profile, **self._settings)
        return self

    def _folders(self) -> dict[str, str | None]:
        return {"profile": self._profile} | {key: m.path for key, m in self._models.items()}
