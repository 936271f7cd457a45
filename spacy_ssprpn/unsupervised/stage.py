"""One command's turn at a raw-text run: its settings, the run's text, and the pipeline it saves."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, SettingError
from ..files import atomic_folder, check_output
from ..pipeline.encoders import registry as encoders  # noqa: F401 (registers the student's encoders)
from ..pipeline.layers.device import resolve_device
from ..pipeline.parser.component import ParserPipe
from ..pipeline.parser.model import Parser
from ..pipeline.sentences.languages import blank_pipeline, check_finds_words
from ..training.models import quantise_pipeline
from .budget import most_words
from .journal import FILE_NAME, Journal, commands_before
from .presets import read_config
from .raw_text import describe_source, read_sentences, source_changes, text_changes, text_files
from .records import fingerprint
from .run import Run
from .settings import Settings, check_settings, config_values
from .text import TEXT_FILE, Text, write_text

_META_KEY = "raw_text_result"


class Stage:
    """A command's settings: the config, then the earlier commands' overrides, then its own.

    `source` is a config, or a run's folder. That also brings back the command's own overrides.
    """

    def __init__(self, command: str, source: Path, overrides: dict[str, Any]) -> None:
        self.command, self.source, self._own = command, source, dict(overrides)
        self._config = Journal.read(source).config if source.is_dir() else read_config(source)
        if source.is_dir() and not self._config:
            raise InputError(f"{source} has no {FILE_NAME}. Name the run's config instead.")
        self._values = config_values(self._config, source, {})
        default = source if source.is_dir() else self._values.get("run", {}).get("folder")
        if not (folder := self._own.pop("run.folder", default)):
            raise SettingError(f"{source}: run.folder is missing")
        self.folder = Path(str(folder))
        if self.folder.is_file():
            raise SettingError(f"run.folder is {self.folder}, which is a file; name a folder")
        self._journal = Journal.read(self.folder)
        if source.is_dir():
            self._own = self._journal.recall((command,), self._values) | self._own
        recalled = self._journal.recall(commands_before(command), self._values)
        recalled = {name: value for name, value in recalled.items() if name not in self._own}
        if recalled:
            listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in recalled.items())
            print(f"as given earlier in this run: {listed}", file=sys.stderr)
        place = {"run.folder": str(self.folder)}
        self._in_force = config_values(self._config, source, recalled | self._own | place)
        self.settings = self.settings_for(words=1)
        self._check_overrides_count()

    def settings_for(self, words: int) -> Settings:
        """With the epochs for data of that size."""
        return check_settings(self._in_force, self.source, words)

    def _check_overrides_count(self) -> None:
        replaced = self.settings.pretrained if self.settings.run.pretrained else None
        for name in self._own:
            if getattr(replaced, name.partition(".")[0], None):
                raise SettingError(
                    f"{name} has no effect on a pretrained encoder. Set pretrained.{name}, or "
                    "pass --from-scratch."
                )

    def start_run(self) -> Run:
        """Tokenise the text into the run's folder."""
        if not self.settings.run.ray:
            resolve_device(self.settings.run.device)
        text = self.settings.text
        check_finds_words(text.lang, text.tokenizer)
        check_output(self.folder / TEXT_FILE, text_files(text.paths), overwrite=True)
        self._journal.source = describe_source(text)
        written = write_text(self.folder, read_sentences(text), text, most_words(self._in_force))
        self.remember()
        return Run(self.settings_for(written.stats.words))

    def open_run(self) -> Run:
        """The run as `start_run` left it, unless the settings now name another text."""
        text, source = Text(self.folder), self._journal.source
        if source is None:
            changes = text_changes(text, self.settings.text, self._own)
        else:
            changes = source_changes(source, self.settings.text)
        if changes:
            raise InputError(
                f"The teachers in {self.folder} learned from another text: see "
                f"{' and '.join(changes)}. Run train-teachers on the new one first."
            )
        return Run(self.settings_for(text.stats.words))

    def remember(self) -> None:
        """Pass this command's overrides on to the commands that come after it."""
        self._journal.config = self._config
        self._journal.record(self.command, self._own, self._values)
        self._journal.write(self.folder)

    def check_destination(self, output: Path, overwrite: bool, inputs: Sequence[Path]) -> None:
        """Before the work. Whether a run's earlier pipeline is this one shows only later."""
        settings = self.settings
        used = [self.source, self.folder, settings.run.code, *settings.text.paths, *inputs]
        if output.is_file():
            raise SettingError(f"{output}: this is a file; name a folder")
        check_output(output, used, overwrite or _saved_key(output) is not None)

    def save_pipeline(
        self,
        train: Callable[[], Parser],
        key: str,
        lang: str,
        output: Path,
        overwrite: bool,
        inputs: Sequence[Path] = (),
    ) -> None:
        """`key` identifies what `train` gives, so that the same command can be run again."""
        tokenizer = self.settings.text.tokenizer
        key = fingerprint(key, tokenizer) if tokenizer else key
        self.check_destination(output, overwrite, inputs)
        is_there = not overwrite and _saved_key(output) == key
        if not is_there:
            check_output(output, (), overwrite)
            nlp = blank_pipeline(lang, tokenizer)
            pipe = nlp.add_pipe("ss_prpn_parser")
            assert isinstance(pipe, ParserPipe)
            pipe.network = train()
            if self.settings.run.pretrained:
                quantise_pipeline(nlp)
            nlp.meta[_META_KEY] = key
            with atomic_folder(output) as scratch:
                nlp.to_disk(scratch)
        print(f"{output} already has this parser" if is_there else f"saved the parser in {output}")


def _saved_key(pipeline: Path) -> str | None:
    try:
        return json.loads((pipeline / "meta.json").read_bytes())[_META_KEY]
    except (OSError, ValueError, KeyError, TypeError):
        return None
