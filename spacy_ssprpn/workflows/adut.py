"""What fitting and measuring ADUT need: a base, and the parser and lexicon of its language."""

from pathlib import Path
from typing import NamedTuple

from spacy import registry
from spacy.tokens import Doc
from spacy.util import load_meta

from ..adut.bases import set_language
from ..adut.fitting.samples import Parse, Sample
from ..annotations.corpus import read_corpus
from ..annotations.segmentation import mark_one_sentence
from ..components.adut_bases import StoredModel, stored_labeller
from ..components.adut_trees import dependency_tree
from ..components.runtime import language_problem
from ..errors import SettingError
from ..lexicon.lookups import Lexicon, bundled_lexicon, empty_lexicon
from ..models.parser import Parser
from ..pipelines import ADUT, PARSER, load_pipeline, pipes_made_by
from ..structures.frames import RoleLabeller
from ..structures.trees import Tree


class Setup(NamedTuple):
    base: RoleLabeller
    parse: Parse
    lexicon: Lexicon
    is_english: bool

    def sample(self, name: str, corpus: Path) -> Sample:
        return Sample.of(name, read_corpus(corpus), self.parse)


def set_up(base: str | None, parser: str | None) -> Setup:
    """`base` is a folder or a registered function, and None is the bundled model."""
    is_english = all(map(_is_english, filter(None, (base, parser))))
    if not is_english and not (base and parser):
        raise SettingError(
            f"{base or parser} is not English, as the bundled models are. Give --base and --parser."
        )
    if base is not None and base in registry.misc:
        labeller = registry.misc.get(base)()
    else:
        labeller = stored_labeller(base)
        labeller.get()
    set_language(labeller, is_english)
    lexicon = bundled_lexicon() if is_english else empty_lexicon()
    return Setup(labeller, StoredModel(Parser, parser).get().parse, lexicon, is_english)


def _is_english(folder: str) -> bool:
    """By the pipeline that the folder is, or is a component of. Bare weights count as English."""
    metas = [Path(folder) / "meta.json"]
    if (Path(folder) / "encoder.json").is_file():
        metas.append(Path(folder).resolve().parent / "meta.json")
    return not any(language_problem(ADUT, load_meta(m)["lang"]) for m in metas if m.is_file())


def dependency_trees(pipeline: str, sample: Sample) -> list[Tree]:
    nlp = load_pipeline(pipeline)
    nlp.select_pipes(disable=pipes_made_by(nlp, PARSER, ADUT))
    docs = nlp.pipe(mark_one_sentence(Doc(nlp.vocab, [*query.words])) for query in sample.queries)
    return [
        dependency_tree([*doc], tree.tags) for doc, tree in zip(docs, sample.trees, strict=True)
    ]
