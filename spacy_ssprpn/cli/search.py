"""`spacy-ssprpn search`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SettingError
from ..output.formats import delimiter_for
from ._options import Device, GivenFormat, Model, Output, Overwrite

if TYPE_CHECKING:
    from spacy.language import Language

app = typer.Typer()


def _repeatable(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Events")


@app.command()
def search(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Text or .spacy files. None, or -, reads standard input."),
    ] = None,
    tree: Annotated[
        str | None, typer.Option(help="A Tregex pattern, such as 'NP < PP'.", metavar="PATTERN")
    ] = None,
    roleset: Annotated[list[str] | None, _repeatable("Such as buy.01.", "SENSE")] = None,
    lemma: Annotated[list[str] | None, _repeatable("Such as buy.", "WORD")] = None,
    verb_class: Annotated[
        list[str] | None, _repeatable("A VerbNet class, such as get-13.5.1.", "CLASS")
    ] = None,
    role: Annotated[
        list[str] | None, _repeatable("Words in a role, as in buyer=Acme.", "ROLE=WORDS")
    ] = None,
    entity: Annotated[
        list[str] | None, _repeatable("A role's entity type, as in ARG0=ORG.", "ROLE=TYPE")
    ] = None,
    factual: Annotated[
        bool,
        typer.Option(
            "--factual",
            help="Only what is said to happen or have happened.",
            rich_help_panel="Events",
        ),
    ] = False,
    count: Annotated[
        bool, typer.Option("--count", help="Count the matches by their text or roleset.")
    ] = False,
    input_format: GivenFormat = None,
    output: Output = None,
    model: Model = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """List the phrases that match a tree pattern, or the events that fit a description."""
    from ..annotations.patterns.patterns import compile_pattern
    from ..output.destination import checked_output, write_chunks
    from ..output.tables import write_table
    from ..pipeline.inputs.sources import STANDARD_STREAM, check_sources
    from ..pipeline.loading import keep_only_trees, load_pipeline
    from .runs import search as finding

    words, entities = _pairs("--role", role), _pairs("--entity", entity)
    events = finding.EventQuery(
        roleset or (), lemma or (), verb_class or (), words, entities, factual
    )
    by_event = factual or any((roleset, lemma, verb_class, role, entity))
    if by_event == (tree is not None):
        raise SettingError("give either --tree, or options for events such as --lemma")
    if tree is not None:
        compile_pattern(tree)
    query = events if tree is None else finding.TreeQuery(tree)
    sources = files or [Path(STANDARD_STREAM)]
    given_format = input_format.value if input_format else None
    check_sources([each for each in sources if not finding.is_saved(each)], given_format)
    output = checked_output(output, sources, overwrite)

    @cache
    def pipeline() -> "Language":
        nlp = load_pipeline(model, device)
        return nlp if by_event else keep_only_trees(nlp)

    tally = finding.Tally()
    rows = finding.find_rows(query, finding.read_results(sources, given_format, pipeline), tally)
    header = ("count", "roleset" if by_event else "match") if count else query.header
    rows = finding.count_rows(rows, tally) if count else rows
    if write_chunks(write_table(header, rows, delimiter_for(output)), output, is_table=True):
        typer.echo(tally, err=True)


def _pairs(option: str, values: list[str] | None) -> list[tuple[str, str]]:
    pairs = [value.partition("=") for value in values or ()]
    for role, equals, _ in pairs:
        if not (role and equals):
            raise SettingError(f"{option} takes a role, = and a value, as in {option} ARG0=…")
    return [(role.strip(), value.strip()) for role, _, value in pairs]
