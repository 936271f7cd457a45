"""Imports point one way."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "spacy_ssprpn"
# Each part imports only from those before it.
ORDER = [
    "errors",
    "files",
    "structures",
    "scoring",
    "annotations",
    "pipeline",
    "training",
    "adut",
    "unsupervised",
    "output",
    "compat",
    "cli",
]


def _imports(path):
    """Also those inside functions. `from a import b` gives both a and a.b."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


IMPORTS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): set(_imports(path))
    for path in (ROOT / PACKAGE).rglob("*.py")
    if path.parent.name != PACKAGE or not path.name.startswith("__")
}


def _within(name, prefix):
    return f"{name}.".startswith(f"{prefix}.")


def test_each_folder_imports_only_from_those_above_it():
    assert {module.split(".")[1] for module in IMPORTS} == set(ORDER)
    upward = [
        (module, name)
        for module, names in IMPORTS.items()
        for later in ORDER[ORDER.index(module.split(".")[1]) + 1 :]
        for name in names
        if _within(name, f"{PACKAGE}.{later}")
    ]
    assert not upward


def test_no_modules_import_each_other():
    """An import also runs the `__init__` of each package that it enters from outside."""
    graph = {}
    for module, names in IMPORTS.items():
        packages = {name.rsplit(".", k)[0] for name in names for k in range(name.count("."))}
        graph[module] = names | {f"{p}.__init__" for p in packages if not _within(module, p)}
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    ("modules", "banned"),
    [
        (r"(structures|scoring)\..*", ["torch", "spacy", "thinc"]),
        (
            r"pipeline\.(layers|models|encoders|parser|labeller)\.(?!component|registry).*"
            r"|unsupervised\.teachers\.\w+\.network",
            ["spacy", "thinc"],
        ),
        (r"adut\.(?!fitting|ablation).*", [f"{PACKAGE}.adut.fitting", f"{PACKAGE}.training"]),
        (r".*", ["scripts"]),
    ],
)
def test_a_part_does_without(modules, banned):
    chosen = [module for module in IMPORTS if re.fullmatch(rf"{PACKAGE}\.({modules})", module)]
    assert chosen
    assert not [(m, n) for m in chosen for n in IMPORTS[m] for b in banned if _within(n, b)]


def test_the_commands_are_listed_without_heavy_imports():
    code = f"import sys, {PACKAGE}.cli as cli; cli.build_app(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
