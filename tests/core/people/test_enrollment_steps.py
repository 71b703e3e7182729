"""Enrolling at the desk, on real faces and with no window."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from facedesk.core.faces.face_data import look_alikes, shot_ids
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.samples import sample_photos
from facedesk.core.people import enrollment_steps as steps
from facedesk.core.people.enrollment import shots_from_photos
from facedesk.core.people.enrollment_steps import Draft, next_step, save_draft
from facedesk.core.people.pins import has_pin, set_badge
from facedesk.core.people.roster import all_people, get_person, save_person
from facedesk.core.privacy.consent import register
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.system.errors import UserError

ADA, BEN = 10, 5


@pytest.fixture
def store(folders):
    with open_store(folders.data) as store:
        yield store


@pytest.fixture
def recogniser(store, folders):
    return Recogniser(store, folders.models, print)


@pytest.fixture
def agreed(recogniser):
    """Make a draft with shots, to which its person has agreed."""

    def draft(name, photos, person_id="", language=""):
        consent = Consent(f"Notice in {language or 'en'}", name, datetime.now(UTC))
        shots, _ = shots_from_photos(recogniser.engine, photos)
        agreement = steps.Agreement(name, consent, language)
        return Draft(name, person_id, shots=tuple(shots), agreement=agreement)

    return draft


def test_a_name_on_the_roster_is_asked_about_and_not_added_twice(store):
    ana = save_person(store, Person("E7", "Ana Patél", "Sales"))
    save_person(store, Person("E8", "Ana Patel-Jones"))
    draft = Draft(" ana  patel", pin="2468")
    assert next_step(store, draft) == steps.AskWhichPerson((ana,))
    with pytest.raises(UserError):
        save_draft(store, draft)
    assert save_draft(store, draft.for_person(ana)) == (ana, [])
    assert has_pin(store, "E7")
    other, _ = save_draft(store, replace(draft, is_not_a_namesake=True))
    assert other.id not in ("E7", "E8")


def test_an_id_held_under_another_name_is_refused_at_the_desk_and_by_command(store, facedesk):
    save_person(store, Person("5", "Bo"))
    with pytest.raises(UserError, match="The ID 5 belongs to Bo"):
        next_step(store, Draft("Ada", "5", pin="2468"))
    done = facedesk("enroll", sample_photos(ADA)[0], "--id", "5", "--name", "Ada", "--consent", "x")
    assert done.status != 0
    assert "The ID 5 belongs to Bo" in done.out + done.err
    assert (list(all_people(store)), shot_ids(store, "5")) == ([Person("5", "Bo")], [])


def test_a_record_named_only_by_its_id_can_be_given_a_name(store):
    save_person(store, Person("5", "5"))
    assert save_draft(store, Draft("Ada", "5", pin="2468"))[0].name == "Ada"


def test_consent_comes_before_encoding_and_belongs_to_one_name(store, recogniser, agreed):
    draft = agreed("Ada", sample_photos(ADA)[:2], "1", "es")
    assert next_step(store, replace(draft, agreement=None)) == steps.AskConsent()
    assert next_step(store, replace(draft, name="Ben")) == steps.AskConsent()
    assert next_step(store, draft) == steps.Encode()
    save_draft(store, steps.encode(recogniser, draft))
    assert [line.consent.wording for line in register(store)] == ["Notice in es"]
    assert (get_person(store, "1").language, len(shot_ids(store, "1"))) == ("es", 2)


def test_someone_elses_shot_is_dropped(store, recogniser, agreed):
    draft = agreed("Ada", [*sample_photos(ADA)[:3], sample_photos(BEN)[0]])
    assert next_step(store, steps.encode(recogniser, draft)) == steps.DropShots(draft.shots[3:])


def test_an_enrolled_face_is_added_to_its_owner_or_marked(store, recogniser, agreed):
    first = agreed("Ada", sample_photos(ADA)[:3], "1")
    ada, _ = save_draft(store, steps.encode(recogniser, first))
    twin = steps.encode(recogniser, agreed("Twin", sample_photos(ADA)[3:5], "2", "fr"))
    assert next_step(store, twin) == steps.AskIfSameFace(ada)
    save_draft(store, steps.encode(recogniser, twin.for_person(ada)))
    assert (list(all_people(store)), len(shot_ids(store, "1"))) == ([ada], 5)
    assert save_draft(store, replace(twin, is_a_look_alike=True))[1] == [ada]
    assert look_alikes(store) == {("1", "2")}


def test_a_taken_badge_saves_nothing_at_all(store):
    save_person(store, Person("5", "Bo"))
    set_badge(store, "5", "a77")
    with pytest.raises(UserError, match="belongs to Bo"):
        save_draft(store, Draft("Ada", "6", pin="2468", badge="a77"))
    assert [person.id for person in all_people(store)] == ["5"]


def test_enroll_next_offers_each_active_person_with_no_face_once(store, recogniser, agreed):
    for person in (Person("3", "Cy"), Person("2", "Ben"), Person("4", "Al", active=False)):
        save_person(store, person)
    save_draft(store, steps.encode(recogniser, agreed("Ada", sample_photos(ADA)[:1], "1")))
    passed, names = set(), []
    while person := steps.next_without_face(store, passed):
        passed.add(person.id)
        names.append(person.name)
    assert names == ["Ben", "Cy"]
