"""Caches what is worked out once for each word form."""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_ENTRIES = 20_000


class Memo(dict[K, V]):
    """Caches `make(key)` as `memo[key]`. Unlike `lru_cache`, it can be pickled."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._make(key)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._make,)
