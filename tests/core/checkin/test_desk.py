"""The desk's state machine, on a real site and with no window."""

from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest

from facedesk.core.checkin.desk import Desk
from facedesk.core.checkin.desk_state import Screen
from facedesk.core.checkin.refused_pictures import refused_pictures
from facedesk.core.checkin.visitors import visitors_on_site
from facedesk.core.faces.matching.verdict import Candidate, Outcome, Verdict
from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.vision.face import Box
from facedesk.core.people.merging import change_id
from facedesk.core.people.pins import set_badge, set_pin
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.punches import latest_punches
from facedesk.core.system.errors import UserError

FACE = Box(0, 0, 100, 100)
UNKNOWN = Verdict(Outcome.UNKNOWN, "", 3)
ADA, BEN = (Verdict(Outcome.MATCH, "", 3, 9, person) for person in "12")


class Lobby:
    """A host whose writes wait until `settle`, and whose clocks move only in `wait`."""

    def __init__(self, store):
        self.store, self.time = store, datetime(2026, 3, 2, 9, tzinfo=UTC)
        self.waiting, self.told = [], []
        self.desk = Desk(self)

    @property
    def settings(self):
        return load_settings(self.store)

    def now(self):
        return self.time

    def seconds(self):
        return self.time.timestamp()

    def write(self, work, done, failed):
        self.waiting.append((work, done, failed))

    def show(self):
        pass

    def tell_admin(self, text):
        self.told.append(text)

    def settle(self):
        while self.waiting:
            work, done, failed = self.waiting.pop(0)
            try:
                result = work(self.store)
            except UserError as error:
                failed(error)
            else:
                done(result)

    def wait(self, seconds, in_view=None):
        """Let time pass, with the face that got the verdict `in_view` standing there, or none."""
        for step in [1] * seconds if in_view else [seconds]:
            self.time += timedelta(seconds=step)
            self.desk.see(scene(in_view, decided=False))
            self.desk.tick()
            self.settle()

    def step_up(self, verdict):
        self.desk.see(scene(verdict))
        self.settle()

    def press(self, text):
        card = self.desk.result
        (offer,) = (offer for offer in card.offers + card.answers if offer.text == text)
        self.desk.dismiss()
        offer.act()
        self.settle()

    def type(self, *texts):
        for text in texts:
            self.desk.enter(text)
        self.settle()

    @property
    def card(self):
        return self.desk.result and f"{self.desk.result.headline}: {self.desk.result.status}"

    @property
    def punches(self):
        found = latest_punches(self.store, self.time - timedelta(9), self.time + timedelta(1), 99)
        return [(each.person_id, each.direction, each.method) for each in reversed(found)]


def scene(verdict, decided=True):
    if verdict is None:
        return Scene((), None, FACE, None)
    return Scene((FACE,), FACE, FACE, None, verdict if decided else None, verdict)


@pytest.fixture
def lobby(folders):
    with open_store(folders.data) as store:
        change_settings(store, timezone="UTC")
        for person_id, name in (("1", "Ada"), ("2", "Ben"), ("3", "Cy")):
            save_person(store, Person(person_id, name))
            set_pin(store, person_id, f"246{person_id}")
        yield Lobby(store)


def test_a_name_is_shown_only_once_its_punch_is_written(lobby):
    lobby.desk.see(scene(ADA))
    assert lobby.card is None
    lobby.settle()
    assert lobby.card == "Ada: Checked in at 09:00"
    lobby.wait(7)
    assert lobby.card is None


@pytest.mark.parametrize("outcome", [Outcome.UNKNOWN, Outcome.SPOOF, Outcome.UNCONFIRMED])
def test_a_refusal_stays_while_the_face_does_and_offers_the_pin(lobby, outcome):
    refused = Verdict(outcome, "", 3)
    lobby.step_up(refused)
    first = lobby.desk.result
    lobby.wait(60, refused)
    assert lobby.desk.result is first
    lobby.press("Use my PIN")
    lobby.type("1", "2461")
    assert lobby.card == "Ada: Checked in at 09:01"
    lobby.wait(20, refused)
    assert lobby.card is None, "they are in, so their face is no longer refused"
    lobby.wait(2)
    lobby.step_up(refused)
    assert "Not checked in" in lobby.card
    lobby.wait(4)
    assert lobby.card is None


def test_the_unknown_face_of_someone_who_has_just_scanned_does_not_replace_their_card(lobby):
    set_badge(lobby.store, "1", "a77")
    lobby.desk.scan("a77", "a77")
    lobby.settle()
    lobby.wait(1)
    lobby.step_up(UNKNOWN)
    assert "Ada" in lobby.card


@pytest.mark.parametrize(("person", "method"), [("1", "face+pin"), ("2", "pin"), ("3", "pin")])
def test_face_and_pin_is_recorded_only_for_someone_whose_face_passed(lobby, person, method):
    candidates = (Candidate("1", 9), Candidate("2", 0.5))
    lobby.step_up(Verdict(Outcome.AMBIGUOUS, "", 3, 9, None, candidates))
    assert lobby.desk.screen is Screen.ID
    lobby.type(person, f"246{person}")
    assert lobby.punches == [(person, "in", method)]


def test_a_face_that_passed_does_not_vouch_for_whoever_comes_next(lobby):
    lobby.step_up(Verdict(Outcome.AMBIGUOUS, "", 3, 9, None, (Candidate("1", 9),)))
    lobby.wait(2)
    lobby.step_up(UNKNOWN)
    lobby.type("1", "2461")
    assert lobby.punches == [("1", "in", "pin")]


@pytest.mark.parametrize(
    ("answer", "direction"), [("Arriving", "in"), ("Break", "break"), ("Leaving", "out")]
)
def test_the_question_waits_for_its_person_and_records_their_answer(lobby, answer, direction):
    change_settings(lobby.store, ask_direction="always")
    lobby.step_up(ADA)
    assert lobby.punches == [("1", None, "face")]
    lobby.wait(30, ADA)
    lobby.press(answer)
    assert lobby.punches == [("1", direction, "face")]


def test_an_unanswered_question_goes_with_its_person_and_keeps_no_direction(lobby):
    change_settings(lobby.store, ask_direction="always")
    lobby.step_up(ADA)
    lobby.wait(5)
    assert lobby.card is None
    assert lobby.punches == [("1", None, "face")]


def test_a_question_is_not_left_for_another_face_to_answer(lobby):
    change_settings(lobby.store, ask_direction="always")
    lobby.step_up(ADA)
    lobby.step_up(Verdict(Outcome.AMBIGUOUS, "", 3))
    assert lobby.card is None


def test_walking_past_again_checks_nobody_out(lobby):
    lobby.step_up(ADA)
    for minutes in (2, 20, 45):
        lobby.wait(60 * minutes)
        lobby.step_up(ADA)
    assert "out" not in [direction for _, direction, _ in lobby.punches]


@pytest.mark.parametrize("written_first", [True, False])
def test_walking_up_to_the_visitor_button_checks_nobody_out(lobby, written_first):
    lobby.step_up(ADA)
    lobby.wait(8 * 3600)
    lobby.desk.see(scene(ADA))
    if written_first:
        lobby.wait(9, ADA)
    lobby.desk.ask_visitor()
    lobby.settle()
    assert lobby.card == "Ada: Not checked out"
    lobby.step_up(ADA)
    assert lobby.punches == [("1", "in", "face")]


def test_looking_up_from_the_visitors_form_checks_nobody_out(lobby):
    lobby.step_up(ADA)
    lobby.wait(8 * 3600)
    lobby.desk.ask_visitor()
    lobby.wait(20)
    lobby.desk.sign_visitor("Jo", "Ada", True)
    lobby.settle()
    lobby.wait(1)
    lobby.step_up(ADA)
    assert (lobby.card, len(lobby.punches)) == ("Ada: Not checked out", 1)
    lobby.step_up(BEN)
    assert "Ben: Checked in" in lobby.card


def test_a_visitor_does_not_undo_the_check_out_of_someone_who_has_just_left(lobby):
    lobby.step_up(ADA)
    lobby.wait(8 * 3600)
    lobby.step_up(ADA)
    lobby.wait(3)
    lobby.desk.ask_visitor()
    lobby.settle()
    assert len(lobby.punches) == 2


def test_a_rejected_name_stays_away_until_the_keypad_closes(lobby):
    lobby.step_up(ADA)
    lobby.press("That's not me")
    lobby.step_up(ADA)
    assert (lobby.desk.screen, lobby.punches) == (Screen.ID, [])
    lobby.wait(31)
    lobby.step_up(ADA)
    assert lobby.punches == [("1", "in", "face")]


def test_a_wrong_pin_starts_again_and_an_abandoned_form_closes(lobby):
    lobby.desk.ask_id()
    lobby.type("1", "0000")
    assert "do not match" in lobby.desk.form.problem
    lobby.wait(20)
    lobby.desk.note_touch()
    lobby.wait(20)
    assert lobby.desk.screen is Screen.ID
    lobby.wait(11)
    assert lobby.desk.screen is Screen.LOBBY


def test_with_the_id_first_only_the_person_claimed_can_match(lobby):
    change_settings(lobby.store, recognition="id-then-face")
    lobby.step_up(ADA)
    lobby.desk.ask_id()
    lobby.type("2")
    lobby.step_up(ADA)
    assert (lobby.desk.claimed, lobby.punches) == ("2", [])
    lobby.step_up(BEN)
    assert (lobby.desk.claimed, lobby.punches) == (None, [("2", "in", "id+face")])


def test_with_the_id_first_an_automatic_ids_digits_are_enough(lobby):
    change_settings(lobby.store, recognition="id-then-face")
    change_id(lobby.store, "2", "FD-482913")
    lobby.desk.ask_id()
    lobby.type("482913")
    assert lobby.desk.claimed == "FD-482913"


def test_someone_past_their_last_day_is_refused_politely(lobby):
    save_person(lobby.store, Person("1", "Ada", last_day=date(2026, 3, 1)))
    lobby.step_up(ADA)
    assert (lobby.card, lobby.punches, lobby.told) == ("Ada: Not checked in", [], [])


def test_the_card_is_in_its_persons_language(lobby):
    save_person(lobby.store, Person("1", "Ada", language="ar"))
    lobby.step_up(ADA)
    assert lobby.desk.result.language == "ar"
    lobby.step_up(BEN)
    assert lobby.desk.result.language == "en"


def test_a_badge_leaves_a_visitors_form_as_it_was(lobby):
    set_badge(lobby.store, "1", "a77")
    lobby.desk.ask_visitor()
    form = lobby.desk.form
    for code, card in (("a77", "Ada"), ("b88", "Badge not accepted")):
        lobby.desk.scan(code, code)
        lobby.settle()
        assert card in lobby.card
        assert lobby.desk.form is form


def test_visitors_of_one_name_are_told_apart_by_their_host(lobby):
    def sign(*typed):
        lobby.desk.ask_visitor()
        lobby.desk.sign_visitor(*typed)
        lobby.settle()
        return lobby.desk.form.problem

    for name, host in (("José Li", "Ada"), ("jose li", "ADA"), ("José Li", "Ben")):
        assert not sign(name, host, True)
    assert "just as you did" in sign("Jo", "", False)
    assert "whom you were visiting" in sign("JOSE  LI", "", False)
    assert not sign("JOSE  LI", "ben", False)
    assert [visitor.host for visitor in visitors_on_site(lobby.store, lobby.time)] == ["Ada"]


def test_a_picture_is_counted_once_however_long_it_is_held(lobby):
    picture = Verdict(Outcome.SPOOF, "", 3)
    lobby.step_up(picture)
    lobby.wait(10, in_view=picture)
    lobby.step_up(UNKNOWN)
    assert [each.count for each in refused_pictures(lobby.store, lobby.time)] == [1]


def test_whatever_is_pressed_in_any_order_a_punch_is_of_someone_who_proved_it(lobby):
    random, desk = Random(7), lobby.desk
    set_badge(lobby.store, "3", "c33")
    twins = Verdict(Outcome.AMBIGUOUS, "", 3, 9, None, (Candidate("2", 9), Candidate("3", 1)))

    def press_any():
        if desk.result and (offers := desk.result.offers + desk.result.answers):
            lobby.press(random.choice(offers).text)

    def use_pin():
        desk.ask_id()
        lobby.type(*random.choice([("2", "2462"), ("3", "2463"), ("1", "2463")]))

    moves = [
        lambda: desk.see(scene(random.choice([ADA, UNKNOWN, twins]))),
        lambda: desk.scan(*[random.choice(["c33", "nobody"])] * 2),
        lambda: lobby.wait(random.choice([1, 40, 9000])),
        *(desk.ask_visitor, desk.close_form, lobby.settle, press_any, use_pin),
    ]
    proofs = set()
    for _ in range(400):
        random.choice(moves)()
        proofs |= {(person, method) for person, _, method in lobby.punches}
    by_ben = {("2", "pin"), ("2", "face+pin")}
    assert proofs == {("1", "face"), ("3", "pin"), ("3", "badge"), *by_ben}
    assert lobby.told == []
