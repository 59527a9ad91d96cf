"""Times as people type them. Nothing here depends on the zone of this computer."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import partial
from zoneinfo import ZoneInfo

from dateutil import parser

from course_svm._errors import CourseError

# dateutil is shown no zone: it knows no Asia/Shanghai, and takes UTC+8 for eight hours behind.
# A minus begins a zone only after a time of day.
_BEFORE_ZONE = re.compile(r"(?i)(?=UTC|GMT|Z$|\+|[a-z]+/[a-z])|(:[\d.]+|[AP]M|T\d{4,6}) ?(?=-)")
_YEAR_FIRST = re.compile(r"^\d{4}|\d{4}([-/.])\d\d?\1")
_CHINESE = str.maketrans("年月日", "-- ")
_EXAMPLE = 'Write it as "2027-03-08 17:00", followed if you like by Asia/Shanghai, UTC or +08:00.'


def parse_time(
    text: str, zone: tzinfo | None = None, *, exact: bool = False, abbreviated: tzinfo | None = None
) -> datetime:
    """Read a time in the zone that it names, else in `zone`, else as a clock with no zone.

    A bare date means its end, unless the time must be `exact`. An abbreviation such as PST is
    understood only if it is one of the zone `abbreviated`.
    """
    clock = " ".join(text.translate(_CHINESE).split())
    if cut := _BEFORE_ZONE.search(clock):
        clock, zone = clock[: cut.end()], parse_zone(clock[cut.end() :])

    def zone_called(name: str | None, offset: int | None) -> tzinfo | None:
        seasons = [datetime(2026, month, 1, tzinfo=abbreviated).tzname() for month in (1, 7)]
        if offset is not None or (name and (cut or name not in seasons)):
            raise CourseError(f'The time zone in "{text}" is not clear. {_EXAMPLE}')  # such as CST
        return abbreviated if name else None

    # dateutil guesses whatever is open, so have it guess both ways and compare.
    read = partial(parser.parse, clock, default=datetime(2000, 1, 1), tzinfos=zone_called)
    try:
        time, late = read(), read(default=datetime(2004, 3, 2, 23))
        if time.date() != late.date():
            raise CourseError(f'"{text}" needs a year, a month and a day. {_EXAMPLE}')
        if not _YEAR_FIRST.search(clock) and time != read(dayfirst=True):
            raise CourseError(f'In "{text}", either number could be the month. {_EXAMPLE}')
        if time != read(yearfirst=True):
            raise CourseError(f'In "{text}", either end could be the year. {_EXAMPLE}')
        if exact and time != late:
            raise CourseError(f'"{text}" needs a time of day. {_EXAMPLE}')
        time = time if time == late else time.replace(hour=23, minute=59, second=59)
        return in_zone(time, zone) if zone and not time.tzinfo else time
    except (ValueError, OverflowError):
        raise CourseError(f'"{text}" is not a time. {_EXAMPLE}') from None


def parse_zone(name: str) -> tzinfo:
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    hours, _, minutes = name.upper().removeprefix("UTC").removeprefix("GMT").strip().partition(":")
    try:
        if hours.startswith(("+", "-")) and int(hours[1:3]) <= 14:  # 17:00-20:00 names no zone
            return parser.isoparser().parse_tzstr(hours.zfill(3) + minutes)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise CourseError(
            f'"{name}" is not a time zone. Write one such as Asia/Shanghai, UTC or +08:00.'
        ) from None


def in_zone(clock: datetime, zone: tzinfo, *, or_first: bool = False) -> datetime:
    """The moment at which a clock in this zone shows that time.

    Daylight saving skips one hour a year and repeats another. `or_first` accepts the repeated one.
    """
    first, second = (clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    is_skipped = first.timestamp() > second.timestamp()
    if is_skipped or (first.timestamp() < second.timestamp() and not or_first):
        raise CourseError(
            f"The clocks change in {zone}, so {clock:%Y-%m-%d %H:%M} "
            f"{'never comes' if is_skipped else 'comes twice'} there. "
            f"Write its offset after it: {first:%z} or {second:%z}."
        )
    return first


def describe(time: datetime) -> str:
    """Such as "Monday 8 March 2027, 17:00 (UTC+08:00)"."""
    zone = timezone(time.utcoffset() or timedelta())
    return f"{time:%A} {time.day} {time:%B %Y, %H:%M} ({zone})"
