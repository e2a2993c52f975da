"""Matches the names on new files with those of known people."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from samehand.formats.inputs.corpus.entries import Submitter
from samehand.formats.inputs.corpus.from_downloads import (
    MOODLE,
    canonical_names,
    similar_names,
)

_MAX_SUGGESTIONS = 5
Identity = Mapping[str, str]


def match_names(
    new: Sequence[Identity], people: Mapping[Hashable, Sequence[Identity]]
) -> list[dict[str, Any]]:
    """Says whose each new file is, by the rules that `screen` has for names and ids.

    Parameters
    ----------
    new
        The ``identity`` of each text, as `read_texts` gives it, or just ``{"name": NAME}``.
    people
        The identities under which each known person's files have come, by any key.

    Returns
    -------
    list of dict
        For each of ``new``: the key of its ``person``, or None; a ``name`` that all the new files
        of one person share; and for an unknown person, the keys of those whom they ``may_be``.

    Examples
    --------
    >>> found = match_names([{"name": "ann lee"}, {"name": "Lee, Ann"}], {7: [{"name": "Ann Lee"}]})
    >>> [(each["person"], each["may_be"]) for each in found]
    [(7, []), (None, [7])]
    """
    arrived = [Submitter(**each) for each in new]
    known = [(key, Submitter(**each)) for key, some in people.items() for each in some]
    names = canonical_names([*(each for _, each in known), *arrived])
    members, by_name, by_id = defaultdict(set), defaultdict(set), defaultdict(set)
    for submitter, name in names.items():
        members[name].add(submitter)
    for key, each in known:
        by_name[names[each]].add(key)
        if each.id and each.system != MOODLE:
            by_id[each.system, each.id].add(key)
    alike: dict[str, set[Hashable]] = defaultdict(set)
    for name, other in similar_names(members):
        alike[name] |= by_name[other]
    found = []
    for each in arrived:
        name = names[each]
        keys = by_id[each.system, each.id] or by_name[name]
        # Where the user has split one name into two people, only the user can choose.
        person = next(iter(keys)) if len(keys) == 1 else None
        others = sorted(keys | alike[name], key=str) if person is None else []
        may_be = others if len(others) <= _MAX_SUGGESTIONS else []
        found.append({"person": person, "name": name, "may_be": may_be})
    return found
