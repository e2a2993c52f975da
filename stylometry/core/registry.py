"""A table of named things that other packages can add to through entry points."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from samehand.stylometry.core.errors import InputError

T = TypeVar("T")


class UnknownNameError(InputError, KeyError):
    """A name is not in a registry. The message lists the valid names."""

    def __str__(self) -> str:
        return str(self.args[0])  # A KeyError would put it in quotes.


class Registry(Mapping[str, T]):
    """The ``built_in`` entries, then those that installed packages declare under ``group``.

    ``noun`` is what errors call an entry. A package's entry is imported when it is first looked
    up, and cannot replace a built-in one.
    """

    def __init__(self, noun: str, group: str, built_in: Mapping[str, T]) -> None:
        self.noun = noun
        self.group = group
        self.built_in = built_in
        self._loaded = dict(built_in)

    @cached_property
    def _declared(self) -> dict[str, EntryPoint]:
        points = sorted(entry_points(group=self.group), key=lambda point: point.name)
        return {point.name: point for point in points if point.name not in self.built_in}

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise UnknownNameError(f"the {self.noun} {name!r} is not one of {', '.join(self)}")
        if name not in self._loaded:
            self._loaded[name] = self._declared[name].load()
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.built_in or name in self._declared

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in, *self._declared])

    def __len__(self) -> int:
        return len(self.built_in) + len(self._declared)
