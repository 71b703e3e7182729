"""The Enroll and Verify panels."""

import shutil

import cv2
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from facedesk.core.faces.face_data import count_faces, look_alikes, shot_ids
from facedesk.core.faces.samples import sample_photos
from facedesk.core.people.pins import has_pin, set_badge
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.privacy.consent import notice_text, register
from facedesk.core.records.person import Person
from facedesk.gui.demo.camera import in_the_room
from support.desk import ADA, BEN, STRANGER, enrolled, punches
from support.qt import answering, click, words
from support.site import id_of


def drop(desk, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    desk.window.live.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, *how))


def test_no_face_is_kept_without_consent_and_consent_is_kept_as_read(desk, site):
    def story():
        desk.click("Enroll")
        drop(desk, sample_photos(ADA)[0])
        desk.sees("1 shot")
        desk.fill("Name", "Ada")
        with answering("I do not agree"):
            desk.click("Save")
        desk.sees("No picture is taken")
        assert list(all_people(site)) == []

        with answering("I agree"):
            drop(desk, sample_photos(ADA)[0])
        desk.sees("1 shot")
        desk.click("Save")
        desk.sees("Ada is enrolled")

    desk.run(story)
    (line,) = register(site)
    assert (line.consent.wording, line.consent.signer) == (notice_text(site), "Ada")
    assert line.consent.time == desk.clock()


def test_bad_photos_are_named_and_someone_elses_is_refused(desk, site, tmp_path):
    notes = tmp_path / "notes.jpg"
    notes.write_text("not a photo")

    def story():
        desk.click("Enroll")
        desk.fill("Name", "Ada")
        with answering("I agree"):
            drop(desk, notes, *sample_photos(ADA)[:3], sample_photos(BEN)[0])
        desk.sees("4 shots")
        desk.sees("notes.jpg: ")
        desk.click("Drop this shot")
        desk.click("Save")
        desk.sees("not showing the same person: 1")
        assert count_faces(site) == 0
        desk.click("Save")
        desk.sees("Ada is enrolled")

    desk.run(story)
    assert len(shot_ids(site, id_of(site, "Ada"))) == 2


def test_a_face_that_is_already_enrolled_is_cancelled_merged_or_marked(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")

    def offer(photo, answer):
        desk.click("Enroll")
        desk.window.live.enroll.begin()
        desk.fill("Name", "Twin")
        with answering("I agree"):
            drop(desk, sample_photos(ADA)[photo])
        desk.sees("1 shot")
        with answering(answer) as said:
            desk.click("Save")
            desk.wait_until(lambda: said and desk.window.live.enroll.isEnabled())
        assert "already enrolled" in said[0]
        return [person.name for person in all_people(site)], len(shot_ids(site, "1"))

    def story():
        assert offer(3, "Cancel") == (["Ada"], 3)
        assert offer(3, "Same person") == (["Ada"], 4)
        assert offer(4, "Different person") == (["Ada", "Twin"], 4)
        desk.sees("They look like Ada")

    desk.run(story)
    assert look_alikes(site) == {("1", id_of(site, "Twin"))}


def test_a_taken_id_or_badge_saves_nothing_at_all(desk, site):
    save_person(site, Person("5", "Bo"))
    set_badge(site, "5", "a77")

    def story():
        desk.click("Enroll")
        desk.fill("Name", "Ada")
        desk.fill("ID (optional)", "5")
        desk.fill("PIN (optional)", "2468")
        with answering("I agree"):
            drop(desk, sample_photos(ADA)[0])
        desk.sees("1 shot")
        desk.click("Save")
        desk.sees("The ID 5 belongs to Bo")
        desk.fill("ID (optional)", "6")
        desk.fill("Badge (scan it)", "a77")
        desk.click("Save")
        desk.sees("already belongs to Bo")

    desk.run(story)
    assert list(all_people(site)) == [Person("5", "Bo")]
    assert not has_pin(site, "5")
    assert count_faces(site) == 0


def test_a_look_is_added_without_asking_for_consent_again(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")

    def story():
        desk.window.context.enroll_requested.emit("1")
        desk.sees("Add a look")
        with answering():
            drop(desk, sample_photos(ADA)[5])
            desk.sees("1 shot")
            desk.click("Save")
            desk.sees("Ada is enrolled")

    desk.run(story)
    assert len(shot_ids(site, "1")) == 4


def test_verify_answers_its_three_questions_and_records_nothing(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    enrolled(facedesk, BEN, "2", "Ben")

    def story():
        desk.click("Verify")
        desk.step_up(ADA, 4)
        desk.watch(lambda scene: scene.subject, frames=4)
        desk.click("Use camera")
        desk.sees("This is Ada")
        for said in ("Ben", "Alike enough", "Not alike", "one stranger in"):
            assert said in words(desk.window.live.verify)
        desk.step_up(STRANGER)
        desk.sees("Nobody who is enrolled")
        desk.step_up(BEN, 4)
        desk.sees("This is Ben")
        desk.step_away()
        desk.sees("Looking…")
        desk.step_up(ADA, 4)
        drop(desk, sample_photos(STRANGER)[0])
        desk.sees("Nobody who is enrolled")

        desk.click("Is this…?")
        desk.click("Use camera")
        desk.sees("choose one person")
        desk.fill("Name or ID", "ben")
        desk.click("Use camera")
        desk.sees("This is not Ben")

        desk.click("Compare")
        drop(desk, sample_photos(STRANGER)[0], sample_photos(BEN)[0])
        desk.sees("Not the same person")
        drop(desk, sample_photos(ADA)[3])
        desk.sees("Now the second one")
        desk.click("Use camera")
        desk.sees("The same person")

    desk.run(story)
    assert punches(site) == []


def test_with_no_camera_a_photo_or_a_video_serves(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    shutil.rmtree(desk.camera)

    def story():
        desk.sees("No camera found")
        with answering(sample_photos(ADA)[4]):
            desk.click("Open a photo")
        desk.sees("This is Ada")
        with answering(video):
            desk.click("Play a video")
        desk.watch(lambda scene: scene.subject)
        desk.click("Back to the camera")
        desk.sees("No camera found")

    video = desk.camera.with_name("visit.avi")
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 15, (640, 480))
    for photo in sample_photos(ADA)[:3]:
        writer.write(in_the_room(photo))
    writer.release()
    desk.run(story)


def test_a_roster_is_enrolled_by_name_and_then_with_enroll_next(desk, site):
    for person in (Person("E1", "Ana Patel"), Person("E2", "Ben Ito"), Person("E3", "Cy Orr")):
        save_person(site, person)

    def sign_in_spanish(dialog):
        assert dialog.signature.text() == ""
        click(dialog, "I agree")
        assert "type your name" in words(dialog)
        click(dialog, "Español")
        dialog.signature.setText("Ana M. Patel")
        dialog.agree.click()

    def story():
        desk.click("Enroll")
        name = desk.window.live.enroll.form.name
        QTest.keyClicks(name, "pat")
        for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
            QTest.keyClick(name.completer().popup(), key)
        desk.wait_until(lambda: desk.window.live.enroll.form.id.text() == "E1")
        for sample, answer, enrolled_name in (
            (ADA, sign_in_spanish, "Ana"),
            (BEN, "I agree", "Cy"),
        ):
            with answering(answer):
                drop(desk, sample_photos(sample)[0])
            desk.sees("1 shot")
            desk.click("Save")
            desk.sees(enrolled_name)
            desk.sees("is enrolled")
            if enrolled_name == "Ana":
                desk.click("Enroll next")
                assert name.text() == "Ben Ito"
                desk.click("Enroll next")

    desk.run(story)
    assert [len(shot_ids(site, person.id)) for person in all_people(site)] == [1, 0, 1]
    (ana,) = (line.consent for line in register(site) if line.person_id == "E1")
    assert (ana.wording, ana.signer) == (notice_text(site, "es"), "Ana M. Patel")
    assert next(all_people(site)).language == "es"
