"""Starting an audit: random trials, each stored with the label that the map gave it then."""

from collections.abc import Callable

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest, warn
from activelearn.maps import Map
from activelearn.study.log import Log
from activelearn.study.outcomes import plain
from activelearn.study.verdicts import Audit, verdicts
from activelearn.study.wording import counted, name_trials

DRAWS_AT_ONCE = 20_000
MOST_DRAWS = 2_000_000


def open_audit(log: Log, final_map: Callable[[], Map], n: int | None, within: object) -> int:
    """The place in `log.audits` of the unfinished audit, or else of a new one."""
    within = plain(within)
    while True:
        with log.reading():
            audits, number = verdicts(log), log.next_id
            if audits and audits[-1].pending and not audits[-1].outdated:
                _check_same(audits[-1], n, within)
                return len(audits) - 1
            if n is None:
                raise ActiveLearnError(
                    "There is no unfinished audit to resume. Give n, the number of calls for a "
                    "new one: 59 calls, if all are right, bound the error at 5%."
                )
            map_, settings = final_map(), log.settings
        code = _code_of(map_, within)
        # The last number keeps these draws apart from an ask's.
        points, codes = _draw(map_, n, code, np.random.default_rng([settings.seed, number, 1]))
        with log.writing() as events:
            if len(log.audits) != len(audits) or log.settings is not settings:
                continue
            first = log.next_id
            left = [r.id for r in log.records if r.origin == "audit" and r.state == "pending"]
            events += [{"kind": "cancelled", "id": trial_id} for trial_id in left]
            events.append(
                {
                    "kind": "audit",
                    "within": None if code is None else map_.classes[code],
                    "results": len(map_.results.points),
                    "settings": settings.spec(),
                }
            )
            for i, params in enumerate(settings.space.decode(points)):
                created = {"kind": "created", "id": first + i, "params": params, "origin": "audit"}
                events.append(created | {"predicted": map_.classes[codes[i]]})
        if left:
            warn(f"Cancelled what was left of an audit under other settings: {name_trials(left)}.")
        return len(audits)


def _check_same(audit: Audit, n: int | None, within: object) -> None:
    if n in (None, len(audit.ids)) and (within == audit.within or (n, within) == (None, None)):
        return
    where = "over the space" if audit.within is None else f"within {audit.within!r}"
    raise ActiveLearnError(
        f"An audit of {counted(len(audit.ids), 'call')} {where} has {audit.pending:,} pending. "
        "Finish it first: audit again without n and within, or tell or cancel its trials."
    )


def _code_of(map_: Map, within: object) -> int | None:
    if not map_.classes:
        raise ActiveLearnError("There is no map to audit yet. Run or tell some results first.")
    if within is None:
        return None
    if within not in map_.classes:
        raise ActiveLearnError(
            f"within names {within!r}, which is not on the map. {suggest(within, map_.classes)}"
        )
    return map_.classes.index(within)


def _draw(map_: Map, n: int, code: int | None, rng: np.random.Generator) -> tuple[Array, Array]:
    """Independent points, as the bound needs: in a finite space, some may repeat."""
    domain = map_.space.domain
    if code is None:
        points = domain.sample(n, rng)
        return points, map_.codes(points)
    points = np.empty((0, domain.dim))
    for drawn in range(DRAWS_AT_ONCE, MOST_DRAWS + 1, DRAWS_AT_ONCE):
        cloud = domain.sample(DRAWS_AT_ONCE, rng)
        points = np.vstack([points, cloud[map_.codes(cloud) == code]])
        if len(points) >= n:
            return points[:n], np.full(n, code)
        if (2 * len(points) + 10) * MOST_DRAWS < n * drawn:  # hopeless at this rate
            break
    raise ActiveLearnError(
        f"The map gives {map_.classes[code]!r} too little room for {counted(n, 'random call')}: "
        f"{len(points):,} of {drawn:,} random points fell in it. Narrow the bounds around it, "
        "or audit with fewer calls."
    )
