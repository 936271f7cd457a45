"""Steps through the text of a pattern, and points at the place of an error."""

from functools import cache
from typing import NoReturn

import regex

from ...errors import PatternError

_compiled = cache(regex.compile)


class Scanner:
    """Reads one token at a time. `at` is always on a character that is not a space."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.move_to(0)

    def move_to(self, position: int) -> None:
        self.at = len(self.text) - len(self.text[position:].lstrip())

    def sees(self, token: str) -> regex.Match[str] | None:
        """Match a regular expression at the current place, without moving."""
        return _compiled(token).match(self.text, self.at)

    def take(self, token: str) -> regex.Match[str] | None:
        """Match a regular expression at the current place, and move past it."""
        if found := self.sees(token):
            self.move_to(found.end())
        return found

    def expect(self, token: str, description: str) -> regex.Match[str]:
        """Take a token that has to come next."""
        return self.take(token) or self.fail(f"Expected {description}")

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        """Raise an error that shows the pattern with a mark under the place."""
        at = self.at if at is None else at
        line = regex.sub(r"\s", " ", self.text)
        raise PatternError(
            f"{problem} at character {at + 1} of the pattern:\n  {line}\n  {'':{at}}^"
        )
