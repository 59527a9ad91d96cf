from datetime import UTC, datetime

import pytest

from course_svm._errors import CourseError
from course_svm.classroom._course.times import describe, parse_time, parse_zone


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-18 09:00 UTC",
        "2027-03-18T09:00:00Z",
        "2027-03-18 17:00 +08:00",
        "2027-03-18T17:00+0800",
        "2027-03-18 17:00 UTC+8",
        "2027-03-18 01:00:00 -0800",
        "2027-03-18 17:00 UTC +8",
        "2027-03-18 5pm UTC+8",
        "2027-03-18 1am -0800",
        "20270318T010000-0800",
        "2027-03-18T01:00:00.000-08:00",
        "2027-03-18 14:30 GMT+5:30",
        "2027-03-18 01:00 Etc/GMT+8",
        "2027-03-18 05:00 America/New_York",
        "18 March 2027, 5:00 PM Asia/Shanghai",
        "18/03/2027 09:00 GMT",
        "3/18/2027 9:00 AM utc",
        "2027年3月18日 17:00 Asia/Shanghai",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == datetime(2027, 3, 18, 9, tzinfo=UTC)


def test_a_time_without_a_zone_is_not_given_this_computers():
    assert parse_time("2027-03-08 17:00").tzinfo is None


def test_a_day_alone_means_its_end():
    assert parse_time("2027-03-08 UTC-8") == datetime(2027, 3, 9, 7, 59, 59, tzinfo=UTC)
    time = parse_time("2027-03-08", parse_zone("Asia/Shanghai"))
    assert describe(time) == "Monday 8 March 2027, 23:59 (UTC+08:00)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/08/2027 17:00", "either number could be the month"),
        ("8 3 2027 17:00", "either number could be the month"),
        ("18.03.27 17:00", "either end could be the year"),
        ("27-Mar-08 17:00", "either end could be the year"),
        ("2027-03-08 17:00 CST", "zone"),
        ("2027-03-08 17-10 +08:00", "zone"),
        ("2027-03-08 17:00-20:00", "not a time zone"),
        ("2027-03-08 17:00 +", "not a time zone"),
        ("2027-03-08 17:00 Asia/Nowhere", "not a time zone"),
        ("Friday 17:00", "needs a year"),
        ("2027-02-30 10:00", "not a time"),
        ("", "not a time"),
        ("2027-03-14 02:30 America/New_York", "never comes"),
        ("2027-11-07 01:30 America/New_York", "comes twice there.*-0400 or -0500"),
    ],
)
def test_an_unclear_time_is_refused(text, cause):
    with pytest.raises(CourseError, match=cause):
        parse_time(text)
