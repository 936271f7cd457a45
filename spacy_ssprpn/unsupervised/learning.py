"""From whatever a user has, raw text or trees or both, to a pipeline; and the trees to ask for."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import InputError
from ..files import atomic_path, check_output_file
from ..output.readable import indented_tree
from ..pipeline.sentences.languages import check_finds_words
from ..structures.sentences import Sentence
from .choice import choose_lines
from .fewshot import few_shot_key, few_shot_parser, read_gold_trees
from .raw_text import describe_source, read_sentences
from .run import Run
from .stage import Stage
from .treebank import epoch_words, treebank_key, treebank_parser

Report = Callable[[str], None]


def learn(
    stage: Stage, trees: Path | None, output: Path, seed: int, overwrite: bool, report: Report
) -> None:
    """A treebank needs no teachers, and trees without text cannot have any."""
    settings, inputs = stage.settings, [trees] if trees else []
    gold = read_gold_trees(trees) if trees else []
    if not (gold or settings.text.paths):
        raise InputError("Nothing to learn from. Give --text, --trees or both.")
    stage.check_destination(output, overwrite, inputs)
    is_treebank = settings.treebank and len(gold) >= settings.treebank.min_trees
    if is_treebank or not settings.text.paths:
        report(f"learning a parser for {settings.text.lang} from {len(gold):,} trees alone")
        _learn_from_trees(stage, gold, output, seed, overwrite, inputs)
        return
    run = stage.start_run()
    report(describe_text(run))
    run.train_teachers()
    if gold:
        save_few_shot(stage, run, gold, output, seed, overwrite, inputs)
    else:
        save_student(stage, run, output, seed, overwrite)
        report(f"for labels, go on with: spacy-ssprpn choose-trees {stage.folder} -o my.mrg")


def describe_text(run: Run) -> str:
    stats = run.text.stats
    unused = f", {stats.unused:,} more than budget.minutes allows" if stats.unused else ""
    return (
        f"{stats.words:,} words in {stats.sentences:,} sentences ({stats.left_out:,} too "
        f"short or too long{unused}), read as {stats.branching}-branching"
    )


def save_student(stage: Stage, run: Run, output: Path, seed: int, overwrite: bool) -> None:
    key, lang = run.student_key(seed), run.text.stats.lang
    stage.save_pipeline(lambda: run.student(seed).parser, key, lang, output, overwrite)


def save_few_shot(
    stage: Stage,
    run: Run,
    gold: Sequence[Sentence],
    output: Path,
    seed: int,
    overwrite: bool,
    inputs: Sequence[Path],
) -> None:
    stage.save_pipeline(
        lambda: few_shot_parser(run, run.student(seed), gold, seed),
        few_shot_key(run, run.student_key(seed), gold, seed),
        run.text.stats.lang,
        output,
        overwrite,
        inputs,
    )


def write_chosen_trees(stage: Stage, count: int, output: Path, seed: int, overwrite: bool) -> None:
    """The student's trees for the sentences that the teachers dispute most, as a bracket file."""
    run = stage.open_run()
    check_output_file(output, [stage.source, run.text.path, *run.settings.text.paths], overwrite)
    sentences = [line.tokens for line in choose_lines(run.election(), count)]
    guesses = zip(sentences, run.student(seed).parser.parse(sentences), strict=True)
    texts = (indented_tree(list(words), tree).lstrip() for words, tree in guesses)
    with atomic_path(output) as scratch:
        scratch.write_text("\n\n".join(texts) + "\n", encoding="utf-8")


def _learn_from_trees(
    stage: Stage,
    gold: Sequence[Sentence],
    output: Path,
    seed: int,
    overwrite: bool,
    inputs: Sequence[Path],
) -> None:
    settings = stage.settings_for(epoch_words(stage.settings, gold))
    text = settings.text
    check_finds_words(text.lang, text.tokenizer)
    # Only a pretrained encoder has a use for the text: it keeps those words' pieces too.
    has_text = settings.run.pretrained and bool(text.paths)
    key = treebank_key(settings, gold, has_text and describe_source(text)["digests"], seed)
    stage.save_pipeline(
        lambda: treebank_parser(
            settings, gold, read_sentences(text) if has_text else (), key, seed
        ),
        key,
        text.lang,
        output,
        overwrite,
        inputs,
    )
