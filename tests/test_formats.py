import pytest

from kugiri.errors import FormatError
from kugiri.formats import Format

THIRD = Format([lambda steps: [*steps, "to 2"], lambda steps: [*steps, "to 3"]])


@pytest.mark.parametrize(("found", "steps"), [(1, ["to 2", "to 3"]), (2, ["to 3"]), (3, [])])
def test_each_older_version_goes_through_the_upgrades_that_it_lacks(found, steps):
    assert THIRD.upgraded([], found, "the file") == steps


@pytest.mark.parametrize(("found", "message"), [(4, "format 4, and this kugiri reads up to 3"), (0, "damaged")])
def test_any_other_version_is_refused_by_name(found, message):
    with pytest.raises(FormatError, match=f"the file .*{message}"):
        THIRD.upgraded([], found, "the file")
