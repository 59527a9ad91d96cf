"""What `collect` keeps beside a student's files: where they came from, and when."""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from dateutil import tz

from course_svm._errors import CourseError
from course_svm.classroom._course.folder import Course
from course_svm.classroom._course.times import in_zone, parse_time
from course_svm.classroom._course.zone import course_zone

RECEIPT = "collected.json"
TIMESTAMP = "timestamp.txt"  # this and the secret are nbgrader's
SECRET = "submission_secret.txt"
NOT_COLLECTED = "not_collected.txt"  # stands for a file that could not be taken
BOOKKEEPING = (RECEIPT, TIMESTAMP, SECRET)
_AS_ZIP_COLLECT_WRITES = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?"


@dataclass
class Receipt:
    source: str = ""  # the name of an Lms
    fields: dict[str, str] = field(default_factory=dict)  # what it put in the files' names
    late: bool = False  # whether it flagged the work as late
    attempt: str = ""  # the same whenever this attempt is downloaded, and after a repair by hand
    time: str | None = None  # in UTC, as the download gave it; "" if it gave none
    draft: bool = False  # the student never pressed Submit
    extended_to: str = ""  # a due time that the LMS gave this student alone
    unordered: bool = False  # it replaced an attempt that may be the newer
    chosen: bool = False  # the instructor said that it counts, though a draft or unordered

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=1)
        (folder / RECEIPT).write_text(text, encoding="utf-8")


def read_receipt(folder: Path) -> Receipt:
    """The folder's receipt, or an empty one for work that came some other way."""
    try:
        stored = json.loads((folder / RECEIPT).read_text(encoding="utf-8"))
        first = (stored["source"], dict(stored["fields"]), stored["late"], stored["attempt"])
        later = ("time", "draft", "extended_to", "unordered", "chosen")
        return Receipt(*first, **{name: stored[name] for name in later if name in stored})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return Receipt()


def read_timestamp(course: Course, folder: Path, zone: tzinfo | None = None) -> datetime | None:
    """The time in the folder's timestamp.txt, in UTC without a zone, as the gradebook keeps it.

    One that names no zone is in `zone`, or else in the course's.
    """
    if (time := read_clock(course, folder)) is None:
        return None
    if not time.tzinfo:
        zone = zone or course_zone(course)
        try:
            time = in_zone(time, zone)
        except CourseError as error:
            raise CourseError(f"{TIMESTAMP} is not one certain time. {error}") from None
    return time.astimezone(UTC).replace(tzinfo=None)


def read_clock(course: Course, folder: Path) -> datetime | None:
    """The same, with its zone if that is known. nbgrader's reader takes `-0800` for 800 seconds."""
    file = folder / TIMESTAMP
    text = file.read_text(encoding="utf-8-sig", errors="replace").strip() if file.is_file() else ""
    if not text:
        return None
    exchange = tz.gettz(course.config.Exchange.get("timezone", "UTC"))
    implied = _implied_zone(course, folder, text, exchange)
    try:
        return parse_time(text, implied, exact=True, abbreviated=exchange)
    except CourseError:
        raise CourseError(
            f"{TIMESTAMP} says {text[:60]!r}, which is not one certain time. "
            "Write it in UTF-8, like 2026-03-01 17:00:00 -0800."
        ) from None


def _implied_zone(
    course: Course, folder: Path, text: str, exchange: tzinfo | None
) -> tzinfo | None:
    """The zone that nbgrader means, in the two cases where it writes a time without one."""
    if (folder / SECRET).exists():
        names_zone = "%z" in course.config.Exchange.get("timestamp_format", "%Z").lower()
        return None if names_zone else exchange
    downloads = course.root / course.config.ZipCollectApp.get("downloaded_directory", "downloaded")
    is_zip_collected = (downloads / folder.name).is_dir() and not (folder / RECEIPT).exists()
    return UTC if is_zip_collected and re.fullmatch(_AS_ZIP_COLLECT_WRITES, text) else None
