"""Reads PropBank's frame files: rolesets with their roles, VerbNet links and examples."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ...errors import InputError

# Two released files are not well-formed XML.
_UPSTREAM_TYPOS = {
    "check.xml": (b'end="4">in</rel>', b'end="4">in</arg>'),
    "rend.xml": (b"src=COCA Corpus, Biblical reference", b'src="COCA"'),
}


class Alias(NamedTuple):
    """Holds a word that evokes a roleset. `pos` is v (verb), n (noun), j (adjective), etc."""

    text: str
    pos: str


class VerbNetLink(NamedTuple):
    """Links a PropBank role to a VerbNet role, whose name depends on the version and class."""

    version: str
    verb_class: str
    role: str


class Role(NamedTuple):
    """Describes one role of a roleset. `function` is its kind, such as PAG (agent) or LOC."""

    label: str
    function: str
    description: str
    links: tuple[VerbNetLink, ...]


class ExampleArgument(NamedTuple):
    start: int
    end: int
    label: str
    words: tuple[str, ...]


class Example(NamedTuple):
    """An example is a labelled sentence as the file has it, so its offsets may be wrong."""

    words: tuple[str, ...]
    predicate_positions: tuple[int, ...]
    predicate_words: tuple[str, ...]
    arguments: tuple[ExampleArgument, ...]
    source: str


class Roleset(NamedTuple):
    id: str
    name: str
    aliases: tuple[Alias, ...]
    roles: tuple[Role, ...]
    examples: tuple[Example, ...]


def read_rolesets(folder: str | Path) -> list[Roleset]:
    """Read every roleset of the XML files in `folder`, in the order of the file names."""
    paths = sorted(Path(folder).glob("*.xml"))
    if not paths:
        raise InputError(f"{folder}: no PropBank frame files here; run `python -m scripts fetch`")
    rolesets = []
    for path in paths:
        try:
            root = ElementTree.fromstring(_repaired(path))
        except (ElementTree.ParseError, OSError) as error:
            raise InputError(f"{path}: {error}; run `python -m scripts fetch`") from error
        rolesets += [_roleset(element) for element in root.iter("roleset")]
    return rolesets


def _repaired(path: Path) -> bytes:
    xml = path.read_bytes()
    return xml.replace(*_UPSTREAM_TYPOS[path.name]) if path.name in _UPSTREAM_TYPOS else xml


def _text(element: ElementTree.Element) -> str:
    return (element.text or "").strip()


def _roleset(element: ElementTree.Element) -> Roleset:
    examples = map(_example, element.iter("example"))
    return Roleset(
        element.get("id", ""),
        element.get("name", "").strip(),
        tuple(Alias(_text(alias), alias.get("pos", "")) for alias in element.iter("alias")),
        tuple(map(_role, element.iter("role"))),
        tuple(example for example in examples if example),
    )


def _role(element: ElementTree.Element) -> Role:
    number = element.get("n", "").upper()
    links = tuple(
        VerbNetLink(link.get("version", ""), link.get("class", ""), _text(link).lower())
        for link in element.iter("rolelink")
        if link.get("resource") == "VerbNet"
    )
    function = element.get("f", "").upper()
    label = f"ARGM-{function}" if number == "M" else f"ARG{number}"
    return Role(label, function, element.get("descr", "").strip(), links)


def _example(element: ElementTree.Element) -> Example | None:
    """Read an example, or return None if it lacks numeric offsets or a single predicate."""
    try:
        (predicate,) = element.iter("rel")
        return Example(
            tuple(element.findtext("text", "").split()),
            tuple(map(int, predicate.get("relloc", "?").split())),
            tuple(_text(predicate).split()),
            tuple(
                ExampleArgument(
                    int(argument.get("start", "?")),
                    int(argument.get("end", "?")) + 1,
                    argument.get("type", ""),
                    tuple(_text(argument).split()),
                )
                for argument in element.iter("arg")
            ),
            element.get("src", ""),
        )
    except ValueError:
        return None
