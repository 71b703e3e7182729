import cv2
import pytest

from facedesk.core.faces import face_data
from facedesk.core.faces.burst import Burst
from facedesk.core.faces.engine import ShotRefused
from facedesk.core.faces.matching.verdict import Outcome
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.roster import find_person, set_active
from facedesk.core.people.shot_review import review, take_shot
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.system.errors import UserError
from support.scenes import ADA, BEN, STRANGER, at_desk, photo, room


def test_one_shot_is_enough_and_works_at_once(recogniser, add):
    add("ada", photo(ADA))
    assert recogniser.identify(photo(ADA, 4)).person == "ada"
    assert recogniser.identify(photo(STRANGER)).outcome is Outcome.UNKNOWN


def test_another_connection_sees_people_come_and_go(folders, store, add):
    with open_store(folders.data) as other_store:
        other = Recogniser(other_store, folders.models)
        add("ada", photo(ADA))
        assert other.identify(photo(ADA, 4)).person == "ada"
        set_active(store, "ada", False)
        assert other.identify(photo(ADA, 4)).candidates == ()


def test_nothing_is_saved_without_consent(recogniser, store):
    with pytest.raises(UserError, match="has not agreed"):
        enroll(recogniser, Person("ada", "Ada"), [take_shot(recogniser.engine, photo(ADA))], None)
    assert find_person(store, "ada") is None
    assert recogniser.identify(photo(ADA)).person is None


@pytest.mark.parametrize(
    ("people", "foreign"), [((ADA, BEN, ADA), (1,)), ((ADA, BEN), (0, 1)), ((ADA, ADA), ())]
)
def test_a_shot_of_someone_else_is_pointed_out(recogniser, people, foreign):
    shots = [take_shot(recogniser.engine, photo(p, n)) for n, p in enumerate(people)]
    assert review(recogniser, "ada", shots).foreign == foreign


def test_many_photos_of_someone_else_cannot_be_added_to_a_person(store, add):
    add("ada", photo(ADA))
    with pytest.raises(UserError, match="not of the same person"):
        add("ada", *(photo(BEN, n) for n in range(3)))
    add("ada", photo(ADA, 1))
    assert len(face_data.shot_ids(store, "ada")) == 2


def test_a_known_face_is_refused_unless_it_is_a_look_alike(recogniser, folders, store, add):
    add("ada", photo(ADA))
    with pytest.raises(UserError, match="already enrolled, under the ID ada"):
        add("twin", photo(ADA, 1))
    add("twin", photo(ADA, 1), different_person=True)
    for started in (recogniser, Recogniser(store, folders.models)):
        assert started.identify(photo(ADA)).outcome is Outcome.AMBIGUOUS


@pytest.mark.parametrize("erase", [erase_face, erase_person])
def test_an_erased_look_alike_is_never_taken_for_the_one_who_remains(recogniser, store, add, erase):
    add("ada", photo(ADA))
    add("twin", photo(ADA, 1), different_person=True)
    erase(store, "twin")
    verdict = recogniser.identify(photo(ADA, 1))
    assert (verdict.outcome, verdict.person, verdict.passed) == (Outcome.AMBIGUOUS, None, ("ada",))


def test_only_those_who_reach_the_threshold_have_passed(recogniser, add):
    add("ada", photo(ADA))
    add("ben", photo(BEN))
    verdict = recogniser.identify(photo(ADA, 4))
    assert (len(verdict.candidates), verdict.passed) == (2, ("ada",))


def test_a_photo_of_two_people_enrolls_neither(engine):
    with pytest.raises(ShotRefused) as refusal:
        take_shot(engine, room((photo(ADA), 200, 2), (photo(BEN), 440, 2)))
    assert refusal.value.hint is Hint.ONE_AT_A_TIME


def test_the_burst_keeps_sharp_and_varied_shots(engine):
    burst, still = Burst(engine, wanted=4), at_desk(ADA, 0)
    assert burst.offer(room(), 0) is Hint.NO_FACE
    assert burst.offer(still, 1) is None
    assert burst.offer(still, 1.1) is Hint.MOVE_A_LITTLE
    assert burst.offer(cv2.GaussianBlur(still, (0, 0), 4), 1.2) is Hint.HOLD_STILL
    assert len(burst.shots) == 1
    for number in range(1, 10):
        burst.offer(at_desk(ADA, number), 1.2 + number / 2)
    assert burst.done
    assert len(burst.shots) == 4


def test_the_burst_ends_for_someone_who_holds_still(engine):
    burst = Burst(engine)
    for step in range(40):
        burst.offer(at_desk(ADA), step / 4)
    assert burst.done
    assert 3 <= len(burst.shots) <= 6
