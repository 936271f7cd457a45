"""Reads the prose of HTML, Markdown and subtitle files, without their markup."""

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import groupby

from ...annotations.readers.lines import Lines
from ...errors import InputError
from .passages import SOFT_PASSAGE_CHARACTERS, Passage, ends_sentence

_SKIPPED = frozenset("script style pre template svg math noscript iframe select textarea".split())
_BLOCKS = _SKIPPED - {"svg", "math"} | frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main nav ol
    p section summary table td th title tr ul""".split()
)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n(?=[\w-]+ *[:=]).*?\n(\1|\.\.\.) *$", re.M | re.S)
# A subtitle that comes this long after the last one starts a new passage.
_PAUSE_MILLISECONDS = 3000


class _ProseParser(HTMLParser):
    """Collects the text of each block of HTML as a passage, with the line of its first word."""

    def __init__(self, file: str, page: str, lines_before: int) -> None:
        super().__init__()
        self._file, self._lines_before = file, lines_before
        # A tag that is only mentioned, and never closed, must not hide the rest of the page.
        self._skipped = _SKIPPED & {"script", "style", *re.findall(r"</(\w+)", page.lower())}
        self._skipping: list[str] = []
        self._parts: list[str] = []
        self._line = 0
        self.passages: list[Passage] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BLOCKS:
            self._end_block()
        if tag in self._skipped:
            self._skipping.append(tag)
        elif tag == "br" and self._parts:
            self._parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._skipping:
            del self._skipping[self._skipping.index(tag) :]
        if tag in _BLOCKS:
            self._end_block()

    def handle_data(self, data: str) -> None:
        if self._skipping or not (self._parts or data.strip()):
            return
        if not self._parts:
            margin = data[: len(data) - len(data.lstrip())]
            self._line = self._lines_before + self.getpos()[0] + margin.count("\n")
        self._parts.append(data.replace("\n", " "))

    def close(self) -> None:
        super().close()
        self._end_block()

    def _end_block(self) -> None:
        text = "\n".join(" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        if text.strip():
            self.passages.append(Passage(self._file, self._line, text.strip()))
        self._parts = []


def read_html(file: str, lines: Lines, lines_before: int = 0) -> Iterator[Passage]:
    """Yield each block of a page, leaving out scripts, styles and code blocks."""
    page = "\n".join(line for _, line in lines)
    parser = _ProseParser(file, page, lines_before)
    parser.feed(page)
    parser.close()
    yield from parser.passages


def read_markdown(file: str, lines: Lines) -> Iterator[Passage]:
    """Yield each paragraph, heading, list item and table cell, without code or front matter."""
    from markdown_it import MarkdownIt

    source = "\n".join(line for _, line in lines)
    source = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), source)
    markdown, before = MarkdownIt().enable(["table", "strikethrough"]), 0
    # CommonMark has no footnotes, and would drop a short one as a link's address.
    for token in markdown.parse(re.sub(r"(?m)^\[\^[^\]]+\]:", "*", source)):
        before = token.map[0] if token.map else before
        if token.type in ("inline", "html_block"):
            page = markdown.renderer.render([token], markdown.options, {})
            yield from read_html(file, [(1, page)], before)


def read_subtitles(file: str, lines: Lines, kind: str) -> Iterator[Passage]:
    """Join the cues of an "srt" or "vtt" file until a sentence ends, and carry their times."""
    from pysubs2.time import ms_to_str

    def passage() -> Passage:
        times = {"cue_start": ms_to_str(begin, True), "cue_end": ms_to_str(reached, True)}
        return Passage(file, first, " ".join(parts), meta=times)

    parts: list[str] = []
    first = begin = reached = size = 0
    for line, start, end, text in _spoken_lines(file, lines, kind):
        # A dash marks a new speaker.
        words = re.sub(r"^(?:[-–—]|>>)(?!\d)\s*", "", text)
        is_over = words != text or start - reached > _PAUSE_MILLISECONDS
        if parts and (is_over or size > SOFT_PASSAGE_CHARACTERS / 10 or _is_finished(parts, words)):
            yield passage()
            parts, size = [], 0
        if not parts:
            first, begin = line, start
        parts.append(words)
        reached, size = end, size + len(words)
    if parts:
        yield passage()


def _is_finished(parts: list[str], following: str) -> bool:
    """Tell whether a sentence ends here, and not just an abbreviation such as "Mr."."""
    is_title = re.search(r"\b[A-Z][a-z]{0,2}\.$", parts[-1])
    return ends_sentence(parts[-1]) and not (is_title or following[:1].islower())


def _spoken_lines(file: str, lines: Lines, kind: str) -> Iterator[tuple[int, int, int, str]]:
    """Yield each line of each cue, after the cue's place in the file, its start and its end."""
    from pysubs2 import SSAFile

    shown, end = "", 0
    # Only an empty line ends a cue of WebVTT, whose automatic captions have lines of one space.
    for is_block, group in groupby(lines, lambda numbered: numbered[1] != ""):
        block = list(group) if is_block else []
        timed = [number for number, line in block if re.search(r"\d\s*-->\s*\d", line)]
        source = "\n".join(line for _, line in block)
        cues = SSAFile.from_string(source, format_=kind) if timed else []
        is_note = kind == "vtt" and re.match(r"\s*(WEBVTT|NOTE|STYLE|REGION)\b", source)
        if len(cues) != len(timed) or (source.strip() and not (timed or is_note)):
            mark = "." if kind == "vtt" else ","
            problem = f"expected a cue, with times as in 00:00:01{mark}000 --> 00:00:02{mark}500"
            raise InputError.at(file, block[0][0], problem)
        for number, cue in zip(timed, cues, strict=True):
            # Rolling captions show each line again above the next one.
            is_rolling, start, end = kind == "vtt" and cue.start == end, cue.start, cue.end
            words = html.unescape(re.sub(r"<[\d:.]+>", "", cue.plaintext))
            for text in filter(None, (" ".join(line.split()) for line in words.split("\n"))):
                if not (is_rolling and text == shown):
                    yield number, start, end, text
                shown, is_rolling = text, False
