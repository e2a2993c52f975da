"""The base of every group of config keys."""

from collections.abc import Callable, Collection

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Settings(BaseModel):
    """An immutable group of config keys that rejects unknown ones."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def names_from(
    allowed: Collection[str] | Callable[[], Collection[str]], spell: Callable[[object], str] = str
) -> BeforeValidator:
    """Returns a validator for a list of distinct, allowed names. It also accepts ``"a,b"``."""

    def check(given: object) -> tuple[str, ...]:
        listed = given if isinstance(given, list | tuple) else str(given).split(",")
        names = tuple(spell(name.strip() if isinstance(name, str) else name) for name in listed)
        known = allowed() if callable(allowed) else allowed
        for name in names:
            if name not in known:
                raise ValueError(f"{name!r} is not one of {', '.join(known)}")
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
        return names

    return BeforeValidator(check)
