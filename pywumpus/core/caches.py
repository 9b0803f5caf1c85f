"""Every cache in the process. Each remembers a pure function, so clearing one costs only time."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_CLEARERS: list[Callable[[], None]] = []


def cached(size: int = 4096) -> Callable[[F], F]:
    """Return a decorator like `lru_cache(size)`, whose cache `clear_caches` can empty."""

    def decorate(function: F) -> F:
        remembering = lru_cache(maxsize=size)(function)
        _CLEARERS.append(remembering.cache_clear)
        return cast(F, remembering)

    return decorate


def remember(owner: object, *methods: str) -> None:
    """Cache every result of these methods of one object, for as long as the object lives."""
    for method in methods:
        setattr(owner, method, cache(getattr(owner, method)))


def clear_caches() -> None:
    """Empty every cache, so that `asp/` is also read again when it is next needed."""
    for clear in _CLEARERS:
        clear()
