from datetime import timedelta

import pytest

from facedesk.core.people import operators, pins
from facedesk.core.people.rate_limit import TooManyTries, WrongPin
from facedesk.core.people.roster import save_person
from facedesk.core.privacy.erasure import erase_person
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.site.roles import NotAllowed, require
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from support.site import NOW

SECOND = timedelta(seconds=1)


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "data") as store:
        save_person(store, Person("1", "Ann", "Ward"))
        save_person(store, Person("2", "Bob", "Kitchen"))
        yield store


@pytest.fixture
def admin(store):
    return operators.set_admin_pin(store, "1357")


def refusal(check, *arguments):
    with pytest.raises(WrongPin) as caught:
        check(*arguments)
    return caught.value


@pytest.mark.parametrize(
    "pin", ["0000", "1234", "9876", "7890", "1212", "1122", "2580", "123123", "555555", "012345"]
)
def test_a_trivial_pin_is_refused_for_an_operator(store, pin):
    with pytest.raises(UserError, match="easy to guess"):
        operators.set_admin_pin(store, pin)
    assert not operators.has_admin_pin(store)


def test_each_role_does_its_own_work_and_no_other(store, admin):
    store.operator = operators.save_operator(store, "Rita", Role.RECEPTION, pin="4826")
    save_person(store, Person("3", "Cy"))
    for forbidden in (
        lambda: change_settings(store, liveness=False),
        lambda: erase_person(store, "3"),
        lambda: operators.set_admin_pin(store, "4827"),
        lambda: operators.save_operator(store, "Rita", Role.ADMIN, uuid=store.operator.uuid),
        lambda: require(store, Role.MANAGER),
    ):
        with pytest.raises(NotAllowed):
            forbidden()
    store.operator = admin
    store.operator = operators.save_operator(store, "Max", Role.MANAGER, ["Ward"], "5937")
    require(store, Role.MANAGER, "Ward")
    for department in ("Kitchen", ""):
        with pytest.raises(NotAllowed):
            require(store, Role.MANAGER, department)


def test_the_log_names_the_operator_even_after_they_are_removed(store, admin):
    store.operator = rita = operators.save_operator(store, "Rita", Role.RECEPTION, pin="4826")
    pins.set_pin(store, "1", "7391")
    store.operator = admin
    operators.remove_operator(store, rita)
    removal, change = audit.entries(store)[:2]
    assert (removal.operator, removal.description, change.operator) == ("Admin", "Rita", "Rita")
    refusal(operators.sign_in, store, rita, "4826", NOW)
    assert audit.find_tampering(store) is None


def test_the_last_admin_cannot_go_or_step_down(store, admin):
    with pytest.raises(UserError, match="at least one admin"):
        operators.remove_operator(store, admin)
    with pytest.raises(UserError, match="at least one admin"):
        operators.save_operator(store, "Admin", Role.MANAGER, uuid=admin.uuid)


def test_guesses_shut_nobody_else_out_and_reception_never_for_long(store, admin):
    rita = operators.save_operator(store, "Rita", Role.RECEPTION, pin="4826")
    for hours in range(12):
        now = NOW + 3600 * hours * SECOND
        refusal(operators.sign_in, store, admin, "0000", now)
    assert refusal(operators.sign_in, store, admin, "1357", now).seconds == 900
    assert operators.sign_in(store, rita, "4826", now) == rita
    for minutes in range(12):
        refusal(operators.sign_in, store, rita, "0000", now := now + 60 * minutes * SECOND)
    assert operators.sign_in(store, rita, "4826", now + 30 * SECOND) == rita


def test_a_full_disk_does_not_lift_the_wait_and_the_right_pin_still_works(store, admin):
    pins.set_pin(store, "1", "7391")
    store.db.execute("PRAGMA query_only = ON")
    for check, who, pin in ((operators.sign_in, admin, "1357"), (pins.check_pin, "1", "7391")):
        for _ in range(3):
            refusal(check, store, who, "0000", NOW)
        assert refusal(check, store, who, pin, NOW).seconds == 5
        assert check(store, who, pin, NOW + 5 * SECOND)


def test_a_guessers_own_pin_does_not_clear_their_guesses_at_other_ids(store):
    pins.set_pin(store, "1", "7391")
    for number in range(10):
        pins.check_pin(store, "1", "7391", NOW)
        refusal(pins.check_pin, store, f"x{number}", "1234", NOW)
    assert isinstance(refusal(pins.check_pin, store, "2", "1234", NOW), TooManyTries)
    assert audit.entries(store, search="run of wrong")[0].details == {"tries": 10}
    refusal(pins.check_pin, store, "2", "1234", later := NOW + 600 * SECOND)
    assert pins.check_pin(store, "1", "7391", later).name == "Ann"


def test_operators_are_managed_from_the_command_line(facedesk, monkeypatch):
    monkeypatch.setenv("FACEDESK_OPERATOR_PIN", "4826")
    assert "admin" in facedesk("operators", "add", "Rita", "--role", "reception").err
    assert facedesk("operators", "add", "Zoë", "--role", "admin").status == 0
    assert facedesk("operators", "add", "Rita", "--role", "reception").status == 0
    assert facedesk("operators", "add", "zoe", "--role", "manager").status == 2
    assert facedesk("operators", "remove", "rita").status == 0
    listed = facedesk("operators", "list", "--json").records
    assert listed == [{"name": "Zoë", "role": "admin", "departments": []}]
