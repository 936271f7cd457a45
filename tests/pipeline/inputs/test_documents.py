import pytest

from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.inputs.sources import Inputs

PAGE = """<!DOCTYPE html><head><style>p {color: red}</style>
<script>if (a < b) { go("<p>No.</p>") }</script></head>
<h1>News</h1><!-- a note -->
<p>
  Acme did <i>not</i>
  buy it &amp; didn&#39;t sell.<pre><code>x = 1</code></pre>
<ul><li>One<br>two<li>Run <code>ls</code>.</ul>
"""
MARKDOWN = """---
title: Hidden
---
# News

Acme did *not* [buy](http://example.com)
it, as 2 * 3 < 7.

```python
x = 1
```

    y = 2

- Run `ls`.

| a | b |
| - | - |
| It works. | |

<script>
go()
</script>

[^1]: Honestly.
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
<i>Acme did not ask Mr.</i>

2
00:00:02,100 --> 00:00:03,000
{\\an8}Lee about
the mill.

3
00:00:04,000 --> 00:00:05,000
- Why not
- It burned.
"""
VTT = """WEBVTT

NOTE not spoken

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start
\x20
<v Ann>Tom &amp; I<00:00:01.500><c> sold</c>

00:02.000 --> 00:03.000
Tom &amp; I sold
the farm.
"""


def read(path):
    return [(each.line, each.text, *each.meta.values()) for each in Inputs([path])]


@pytest.mark.parametrize("name", ["in.html", "no-ending"])
def test_a_page_gives_its_prose_by_line(write, name):
    assert read(write(PAGE, name)) == [
        (3, "News"),
        (5, "Acme did not buy it & didn't sell."),
        (7, "One\ntwo"),
        (7, "Run ls."),
    ]


def test_markdown_gives_its_prose_by_line(write):
    assert read(write(MARKDOWN, "in.md")) == [
        (4, "News"),
        (6, "Acme did not buy it, as 2 * 3 < 7."),
        (15, "Run ls."),
        *((17, "a"), (17, "b"), (19, "It works.")),
        (25, "Honestly."),
    ]


@pytest.mark.parametrize("name", ["in.srt", "no-ending"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_subtitles_are_joined_into_sentences_with_their_times(write, name, line_end):
    assert read(write(SRT.replace("\n", line_end), name)) == [
        (2, "Acme did not ask Mr. Lee about the mill.", "0:00:01.000", "0:00:03.000"),
        (11, "Why not", "0:00:04.000", "0:00:05.000"),
        (11, "It burned.", "0:00:04.000", "0:00:05.000"),
    ]


def test_rolling_captions_say_each_line_once(write):
    assert read(write(VTT, "in.vtt")) == [
        (9, "Tom & I sold the farm.", "0:00:01.000", "0:00:03.000")
    ]


@pytest.mark.parametrize("cue", ["4\n00:06 --> 7\nLost.", "Lost."])
def test_text_outside_a_cue_is_not_dropped(write, cue):
    with pytest.raises(InputError, match="in.srt:15: expected a cue"):
        read(write(f"{SRT}\n{cue}", "in.srt"))


@pytest.mark.parametrize("name", ["in.html", "in.md"])
def test_a_tag_that_is_never_closed_hides_no_text(write, name):
    path = write("We use <svg> and <select> here.\n\n<p>It works.</p>", name)
    assert " ".join(each.text for each in Inputs([path])) == "We use and here. It works."
