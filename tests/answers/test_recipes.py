import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/recipes.md"])
def test_examples_print_what_the_page_shows(page, capsys):
    examples = EXAMPLE.findall((ROOT / page).read_text(encoding="utf-8"))
    assert any(shown for _, shown in examples)
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown
