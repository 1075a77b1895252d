"""Small pieces of messages."""

from collections.abc import Sequence


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def name_trials(ids: Sequence[int]) -> str:
    listed = ", ".join(map(str, ids[:10]))
    more = f" and {len(ids) - 10:,} more" if len(ids) > 10 else ""
    return f"trial{'' if len(ids) == 1 else 's'} {listed}{more}"


def percent(share: float) -> str:
    if share < 1e-4:
        return "<0.01%"
    return f"{share:.2%}" if min(share, 1 - share) < 0.01 else f"{share:.1%}"
