import shutil
from datetime import timedelta

import pytest

from facedesk.core.people import operators, pins
from facedesk.core.people.rate_limit import TooManyTries, WrongPin
from facedesk.core.people.roster import save_person, set_active
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.opening import open_store
from facedesk.core.system.errors import UserError
from support.operators import check_admin_pin
from support.site import DAY, NOW, files_holding

SECOND = timedelta(seconds=1)


@pytest.fixture(autouse=True)
def ann_and_bob(store):
    for person_id, name in (("007", "Ann"), ("8", "Bob")):
        save_person(store, Person(person_id, name))
        pins.set_pin(store, person_id, "73915024")


def refusal(check, *arguments):
    with pytest.raises(WrongPin) as caught:
        check(*arguments)
    return caught.value


def test_a_refusal_does_not_tell_whether_the_id_exists(store):
    set_active(store, "8", False)
    save_person(store, Person("9", "No PIN"))
    tries = [("007", "0000"), ("7", "73915024"), ("8", "73915024"), ("9", "")]
    assert len({str(refusal(pins.check_pin, store, *each, NOW)) for each in tries}) == 1
    assert pins.check_pin(store, "007", "73915024", NOW).name == "Ann"


@pytest.mark.parametrize("pin", ["", "123", "12a4", "1234\n", "١٢٣٤", "1" * 13])
def test_a_pin_is_four_to_twelve_plain_digits(store, pin):
    with pytest.raises(UserError, match="4 to 12 digits"):
        pins.set_pin(store, "007", pin)


def test_wrong_tries_earn_a_growing_wait_that_survives_a_restart(store, data):
    now, waits = NOW, []
    for _ in range(2):
        refusal(pins.check_pin, store, "007", "0000", now)
    for _ in range(3):
        refusal(pins.check_pin, store, "007", "0000", now)
        with open_store(data) as restarted:
            waits.append(refusal(pins.check_pin, restarted, "007", "73915024", now).seconds)
        assert pins.check_pin(store, "8", "73915024", now).name == "Bob"
        now += waits[-1] * SECOND
    assert waits == [5, 10, 20]
    assert pins.check_pin(store, "007", "73915024", now).name == "Ann"
    assert not isinstance(refusal(pins.check_pin, store, "007", "0000", now), TooManyTries)


def test_one_guess_tried_on_many_ids_or_badges_is_slowed(store):
    for number in range(5):
        refusal(pins.check_pin, store, f"x{number}", "1234", NOW)
        refusal(pins.check_badge, store, f"x{number}", NOW)
    assert refusal(pins.check_pin, store, "007", "73915024", NOW).seconds == 5


def test_a_clock_set_back_does_not_lock_the_admin_out_and_failures_are_audited(store):
    operators.set_admin_pin(store, "1357")
    for _ in range(3):
        refusal(check_admin_pin, store, "0000", NOW)
    earlier = NOW - 365 * DAY
    assert refusal(check_admin_pin, store, "1357", earlier).seconds == 5
    check_admin_pin(store, "1357", earlier + 5 * SECOND)
    assert len(audit.entries(store, search="wrong operator PIN")) == 3


def test_a_badge_belongs_to_one_person_whatever_caps_lock_does(store):
    pins.set_badge(store, "007", "04a2Ff19")
    assert pins.check_badge(store, " 04A2fF19\r", NOW).name == "Ann"
    with pytest.raises(UserError, match="belongs to Ann"):
        pins.set_badge(store, "8", "04A2FF19")
    pins.set_badge(store, "007", None)
    refusal(pins.check_badge, store, "04a2Ff19", NOW)


def test_the_database_alone_gives_up_no_pin_and_cannot_test_a_guess(store, data):
    pins.set_badge(store, "007", "badge-5512")
    refusal(pins.check_pin, store, "73915024", "007", NOW)
    assert store.value("SELECT count(DISTINCT digest) FROM credentials") == 3
    assert files_holding(data, [b"73915024", b"badge-5512"]) == []
    shutil.rmtree(data / "keys")
    with pytest.raises(KeyUnavailable, match="reset pins"):
        pins.check_pin(store, "007", "73915024", NOW)
    pins.reset_pins(store)
    pins.set_pin(store, "007", "1111")
    assert pins.check_pin(store, "007", "1111", NOW).name == "Ann"
    assert not pins.has_pin(store, "8")
