"""The course's one time zone, in which every time that names none is read."""

import time
from datetime import datetime, tzinfo
from pathlib import Path

from traitlets.config import Config
from tzlocal import get_localzone_name

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import CONFIG_FILE, Course
from course_svm.classroom._course.times import in_zone, parse_time, parse_zone

_SETTING = 'c.Lateness.timezone = "{}"'


def stated_zone(config: Config) -> tzinfo | None:
    if (name := config.Lateness.get("timezone")) is None:
        return None
    try:
        return parse_zone(str(name))
    except CourseError as error:
        raise CourseError(f"In {CONFIG_FILE}, c.Lateness.timezone: {error}") from None


def course_zone(course: Course) -> tzinfo:
    """A course that states no zone is given this computer's, once, as a line of its settings."""
    if zone := stated_zone(course.config):
        return zone
    name = _zone_here()
    line = f"\n{_SETTING.format(name)}  # of every time that names no zone\n".encode()
    beside = course.root / CONFIG_FILE  # unless c.CourseDirectory.root points elsewhere
    file = beside if beside.is_file() else Path(CONFIG_FILE)
    try:
        if not file.read_bytes().endswith(line):
            with file.open("ab") as settings:
                settings.write(line)
    except OSError as error:
        raise _ask(f"it cannot be stored ({error.strerror})", name) from None
    course.config.Lateness.timezone = name
    return parse_zone(name)


def course_time(course: Course, text: str) -> datetime:
    """A time as the instructor typed it."""
    typed = parse_time(text)
    return typed if typed.tzinfo else in_zone(typed, course_zone(course))


def _zone_here() -> str:
    """Its name, since an offset knows nothing of daylight saving."""
    now = datetime.now().astimezone()
    try:
        name = get_localzone_name() or "UTC"
        if now.astimezone(parse_zone(name)).utcoffset() == now.utcoffset():
            return name
    except (LookupError, ValueError, CourseError):
        pass
    if time.daylight:
        raise _ask("this computer has no name for its own", "America/New_York")
    return f"{now:%z}"


def _ask(cause: str, name: str) -> CourseError:
    return CourseError(
        f"The course has no time zone, and {cause}. "
        f"Add a line such as {_SETTING.format(name)} to {CONFIG_FILE}."
    )
