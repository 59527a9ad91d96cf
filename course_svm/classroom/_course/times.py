"""Times as people type them. Nothing here depends on the zone of this computer."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from course_svm._errors import CourseError

_OFFSET = r"(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
_ZONE_AT_END = re.compile(
    rf"(?P<time>.*(?::\d\d(?:\.\d+)?|[AP]M|T\d{{4,6}})) ?(?P<zone>{_OFFSET}|Z|UTC|GMT)",
    re.IGNORECASE,
)
_NAMED_ZONE_AT_END = re.compile(r"(?P<time>.*) (?P<zone>[A-Za-z]+/[\w/+-]+)")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-](\d{2,4})")
_EXAMPLE = 'Write it as "2027-03-08 17:00", followed if you like by Asia/Shanghai, UTC or +08:00.'


def parse_time(
    text: str, zone: tzinfo | None = None, *, exact: bool = False, abbreviated: tzinfo | None = None
) -> datetime:
    """Read a time in the zone that it names, else in `zone`, else as a clock with no zone.

    A bare date means its end, unless the time must be `exact`. An abbreviation such as PST is
    understood only if it is one of the zone `abbreviated`.
    """
    clock = " ".join(re.sub("[年月]", "-", text).replace("日", " ").split())
    if named := _ZONE_AT_END.fullmatch(clock) or _NAMED_ZONE_AT_END.fullmatch(clock):
        clock, zone = named["time"], parse_zone(named["zone"])
    if numeric := _NUMERIC_DATE.search(clock):
        first, second = int(numeric[1]), int(numeric[2])
        if first != second and max(first, second) <= 12:
            raise CourseError(f'In "{text}", either number could be the month. {_EXAMPLE}')
        if len(numeric[3]) == 2 and first > 12:
            raise CourseError(f'In "{text}", either end could be the year. {_EXAMPLE}')

    def zone_called(name: str | None, offset: int | None) -> tzinfo | None:
        seasons = [datetime(2026, month, 1, tzinfo=abbreviated) for month in (1, 7)]
        if offset is not None or (name and name not in map(datetime.tzname, seasons)):
            raise CourseError(f'The time zone in "{text}" is not clear. {_EXAMPLE}')  # such as CST
        return abbreviated if name else None

    try:
        # Whatever the text leaves out comes from the default, so two defaults reveal it.
        early, late = (
            parser.parse(clock, default=default, tzinfos=zone_called)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2, 23))
        )
        if early.date() != late.date():
            raise CourseError(f'"{text}" needs a year, a month and a day. {_EXAMPLE}')
        if exact and early != late:
            raise CourseError(f'"{text}" needs a time of day. {_EXAMPLE}')
        time = early if early == late else early.replace(hour=23, minute=59, second=59)
        return in_zone(time, zone) if zone and not time.tzinfo else time
    except (ValueError, OverflowError):
        raise CourseError(f'"{text}" is not a time. {_EXAMPLE}') from None


def parse_zone(name: str) -> tzinfo:
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.fullmatch(_OFFSET, name, re.IGNORECASE):
        size = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(size if offset["sign"] == "+" else -size)
    try:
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
