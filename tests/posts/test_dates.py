from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.posts.dates import iso_date

IN_JAPAN = "2027-01-02T09:05:00+09:00"
IN_UTC = "2027-01-02T00:05:00+00:00"
NO_ZONE = "2027-01-02T21:05:00"


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (IN_JAPAN, IN_JAPAN),
        ("2027-01-02T00:05:00.123Z", "2027-01-02T00:05:00.123Z"),
        ("2027-01-02T09:05:00+0900", IN_JAPAN),
        ("2027-01-02 09:05:00 +0900", IN_JAPAN),
        ("20270102T090500+0900", IN_JAPAN),
        ("2027-01-02T09:05+09:00[Asia/Tokyo]", IN_JAPAN),
        ("Sat, 02 Jan 2027 09:05:00 +0900", IN_JAPAN),
        ("Sat, 2 Jan 27 09:05 JST", IN_JAPAN),
        ("Sat, 02 Jan 2027 00:05:00 GMT", IN_UTC),
        ("Sat Jan 02 00:05:00 +0000 2027", IN_UTC),
        ("Sat Jan 02 2027 09:05:00 GMT+0900 (日本標準時)", IN_JAPAN),
        (1798848300, IN_UTC),
        (1798848300000, IN_UTC),
        ("1798848300", IN_UTC),
        (datetime(2027, 1, 2, 0, 5, tzinfo=UTC), IN_UTC),
        ("2027/1/2 21:05", NO_ZONE),
        ("２０２７-０１-０２ ２１:０５", NO_ZONE),
        ("2027年1月2日(土) 21時05分", NO_ZONE),
        ("２０２７年１月２日　土曜日　午後９時５分", NO_ZONE),
        ("2027年1月2日土曜日 21:05", NO_ZONE),
        ("2027-01-02", "2027-01-02"),
        ("2027/01/02", "2027-01-02"),
        ("2027.1.2", "2027-01-02"),
        (20270102, "2027-01-02"),
        ("令和9年1月2日", "2027-01-02"),
        ("令和元年5月1日", "2019-05-01"),
        ("January 2, 2027", "2027-01-02"),
        ("25/01/2027", "2027-01-25"),
        ("01/25/2027", "2027-01-25"),
    ],
)
def test_usual_spellings(spelling, expected):
    assert iso_date(spelling) == expected


@pytest.mark.parametrize(
    "spelling", ["01/02/2027", "27/01/02", "2027-13-45", "1月2日", "2027", "21:05", "昨日", "", 0, True, [], 1e300]
)
def test_nothing_is_guessed(spelling):
    assert iso_date(spelling) is None


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*"0129-/:. T+Z年月日時", "2027", "2027-01-02 ", "9:05", "Jan", "JST", "99"])))
def test_a_result_is_iso_8601_and_stable(pieces):
    if (result := iso_date("".join(pieces))) is not None:
        assert datetime.fromisoformat(result)
        assert iso_date(result) == result
