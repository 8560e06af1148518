"""Times as files write them. Arithmetic is decimal, and a new time is written like the one that it replaces."""

import re
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal
from typing import Any

SECONDS, MILLISECONDS, TICKS = Decimal(1), Decimal("0.001"), Decimal("0.0000001")
FRAMES = Decimal("0.01")  # new times fall on these
_NUMBER = r"(\d{1,18}(?:\.\d*)?|\.\d+)"
_PLAIN = re.compile(rf"(-?{_NUMBER}(?:[eE][-+]?\d{{1,2}})?)(s?)")
_ISO = re.compile(rf"PT(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?")
_CLOCK = re.compile(rf"(?:(\d{{1,9}}):)?(\d{{1,9}}):{_NUMBER}")

Span = tuple[Decimal, Decimal]


def read_time(value: Any, unit: Decimal = SECONDS) -> Decimal | None:
    """Seconds, from a number in `unit`, "1.5s", "PT1M2S", "00:01:02,500" or {"seconds": 1, "nanos": 5}."""
    if isinstance(value, dict):
        seconds, nanos = read_time(str(value.get("seconds", 0))), read_time(str(value.get("nanos", 0)))
        return None if seconds is None or nanos is None else seconds + nanos / 10**9
    text = str(value).strip()
    if match := _PLAIN.fullmatch(text):
        return Decimal(match[1]) * (SECONDS if match[3] else unit)
    if match := _ISO.fullmatch(text) or _CLOCK.fullmatch(text.replace(",", ".")):
        hours, minutes, seconds = (Decimal(part or 0) for part in match.groups())
        return (hours * 60 + minutes) * 60 + seconds
    return None


def in_seconds(value: Any, unit: Decimal = SECONDS) -> float | None:
    """`read_time` as a float, with a short cut for plain numbers."""
    try:
        count = float(value)
    except (TypeError, ValueError, OverflowError):
        time = None if value is None else read_time(value, unit)
        return None if time is None else float(time)
    return (count if unit is SECONDS else count * float(unit)) if abs(count) < 1e18 else None


def write_time(time: Decimal, like: Any, unit: Decimal = SECONDS) -> Any:
    if isinstance(like, dict):
        return {"seconds": type(like.get("seconds", 0))(int(time)), "nanos": int(time % 1 * 10**9)}
    if not isinstance(like, str):
        count = time / unit
        return int(count) if isinstance(like, int) and count == int(count) else float(count)
    (hours, minutes), seconds = divmod(int(time // 60), 60), time % 60
    if like.startswith("PT"):
        return "PT" + (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "") + f"{seconds.normalize():f}S"
    if ":" in like:
        return f"{hours:02}:{minutes:02}:{seconds:06.3f}".replace(".", "," if "," in like else ".")
    suffix = "s" if like.endswith("s") else ""
    count = (time if suffix else time / unit).normalize()
    places = max(len(like.removesuffix("s").partition(".")[2]), len(f"{count:f}".partition(".")[2]))
    return f"{count:.{places}f}{suffix}"


def share_of(spans: Sequence[Span], share: tuple[float, float]) -> Span:
    """A part of the time that some spans cover. Their own ends are kept exactly."""
    start, end = min(start for start, _ in spans), max(end for _, end in spans)

    def at(fraction: float) -> Decimal:
        if fraction in (0, 1):
            return end if fraction else start
        return max(start, (start + (end - start) * Decimal(f"{fraction:.9f}")).quantize(FRAMES, ROUND_FLOOR))

    return at(share[0]), at(share[1])
