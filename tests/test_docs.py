import re
import subprocess
import sys
from pathlib import Path

import pytest

import spacy_ssprpn

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/recipes.md", "docs/api.md"])
def test_examples_print_what_the_page_shows(page, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    examples = EXAMPLE.findall((ROOT / page).read_text(encoding="utf-8"))
    assert any(shown for _, shown in examples)
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    for name in spacy_ssprpn.__all__:
        assert getattr(spacy_ssprpn, name).__name__ == name
        assert re.search(rf"`{name}[`(]", page)


def test_importing_the_package_imports_nothing_heavy():
    program = "import sys, spacy_ssprpn; print({'spacy', 'torch', 'nltk'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
