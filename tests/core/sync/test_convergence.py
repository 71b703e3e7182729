"""Three desks through random writes, outages, kills, restores and wrong clocks."""

import os
import random
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest

from facedesk.core.backup.restore import plan_exact, restore
from facedesk.core.checkin import visitors
from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.people import pins
from facedesk.core.people.merging import change_id, merge_people
from facedesk.core.people.roster import save_person, set_active
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.records.punch import Method, new_punch
from facedesk.core.site import audit
from facedesk.core.site.desks import site_status
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.people import all_people
from facedesk.core.store.punches import latest_punches
from facedesk.core.sync.conflicts import list_conflicts, resolve_conflict
from facedesk.core.sync.exchange import Exchange, exchange_once
from facedesk.core.sync.hub import open_hub
from facedesk.core.sync.sharing import join_site, share_site
from facedesk.core.system.errors import UserError
from support.desks import MORNING, add, add_face, contents, copy_of, punch, settle
from support.hub import PASSPHRASE, lose_hub

SEEDS = int(os.environ.get("FACEDESK_TEST_SEEDS", 3))
NAMES = ("Ana Patel", "Ben Okafor", "Cleo Marsh", "Dev Lindqvist")


class Killed(BaseException):
    pass


class Mortal:
    """Passes calls on to the hub, and dies just before or just after one of them."""

    def __init__(self, hub, moments):
        self.hub, self.moments = hub, moments

    def __getattr__(self, name):
        found = getattr(self.hub, name)

        def call(*arguments, **options):
            self.tick()
            result = found(*arguments, **options)
            self.tick()
            return result

        return call if callable(found) else found

    def tick(self, *progress):
        self.moments -= 1
        if self.moments < 0:
            raise Killed


class Site:
    def __init__(self, seed, url, folder):
        self.random, self.url, self.folder = random.Random(seed), url, folder
        self.numbers, self.images = count(), {}
        self.punches, self.crops, self.erased_crops = {}, {}, set()
        self.desks = [open_store(folder / name) for name in "abc"]
        for number, name in enumerate(NAMES):
            add(self.desks[0], str(number), name)
        share_site(self.desks[0], url, PASSPHRASE)
        for desk in self.desks[1:]:
            join_site(desk, url, PASSPHRASE)

    def step(self):
        steps = (
            *[self.sync] * 9,
            *[self.punch, self.enroll, self.killed_sync, self.add, self.correct] * 3,
            *(
                self.edit,
                self.activate,
                self.badge,
                self.new_id,
                self.merge,
                self.visit,
                self.setting,
            ),
            *(self.erase_face, self.erase_person, self.resolve, self.skew_clock, self.lose_hub),
            *(self.back_up, self.restore, self.put_image_back),
        )
        desk, step = self.random.choice(self.desks), self.random.choice(steps)
        if not list(all_people(desk)):
            step = self.add
        print(desk.folder.name, step.__name__)
        step(desk)

    def someone(self, desk):
        return self.random.choice(sorted(all_people(desk), key=lambda p: (p.name, p.id[:2])))

    def add(self, desk):
        person_id = str(self.random.randrange(4, 9))
        if person_id not in [person.id for person in all_people(desk)]:
            add(desk, person_id, self.random.choice(NAMES))

    def edit(self, desk):
        field = self.random.choice(("name", "department"))
        save_person(desk, replace(self.someone(desk), **{field: f"Text {next(self.numbers)}"}))

    def activate(self, desk):
        set_active(desk, self.someone(desk).id, self.random.random() < 0.6)

    def punch(self, desk):
        person = self.someone(desk)
        self.punches[punch(desk, person.id, next(self.numbers)).id] = person.uuid

    def correct(self, desk):
        for old in latest_punches(desk, MORNING, datetime.now(UTC), 1):
            time = old.time.replace(minute=self.random.randrange(60))
            new = new_punch(old.person_id, time, "UTC", old.direction, Method.MANUAL)
            correct(desk, old, new, self.random.choice(NAMES), "Late", datetime.now(UTC))
            self.punches[new.id] = desk.value("SELECT person FROM punches WHERE id = ?", new.id)

    def enroll(self, desk):
        person, crop = self.someone(desk), f"face {next(self.numbers)}".encode()
        if person.active:
            add_face(desk, person.id, crop)
            self.crops[crop] = person.uuid

    def badge(self, desk):
        with suppress(UserError):
            pins.set_badge(desk, self.someone(desk).id, self.random.choice(("A1", "B2", None)))

    def new_id(self, desk):
        with suppress(UserError):
            change_id(desk, self.someone(desk).id, str(self.random.randrange(12)))

    def merge(self, desk):
        with suppress(UserError):
            merge_people(desk, self.someone(desk).id, self.someone(desk).id)

    def visit(self, desk):
        visitors.sign_in(desk, f"Guest {next(self.numbers)}", self.random.choice(NAMES), MORNING)

    def setting(self, desk):
        change_settings(desk, repeat_minutes=self.random.randrange(9), backups_kept=20)

    def erase_face(self, desk, erase=erase_face):
        person = self.someone(desk)
        self.erased_crops.update(crop for _, crop in face_data.crops_of(desk, person.id))
        erase(desk, person.id)

    def erase_person(self, desk):
        self.erase_face(desk, erase_person)

    def resolve(self, desk):
        for conflict in list_conflicts(desk)[:1]:
            resolve_conflict(desk, conflict.key, self.random.randint(1, len(conflict.choices)))

    def skew_clock(self, desk):
        days = self.random.choice((-4000, -1, 0, 1, 4000))
        desk.db.conn.create_function(
            "julianday", 1, lambda _: time.time() / 86400 + 2440587.5 + days
        )

    def sync(self, desk):
        exchange_once(desk)

    def killed_sync(self, desk):
        with open_hub(self.url) as hub, suppress(Killed):
            mortal = Mortal(hub, self.random.randrange(24))
            Exchange(desk, mortal, mortal.tick).run()

    def lose_hub(self, desk):
        lose_hub(self.url)

    def back_up(self, desk):
        make_backup(desk.folder, "manual")
        self.images[desk.folder] = copy_of(desk, self.folder / f"image {next(self.numbers)}")

    def restore(self, desk):
        if backups := list_backups(desk.folder):
            path, exact = backups[-1].path, None
            if self.random.random() < 0.5:
                self.hand_over(desk)
                exact = plan_exact(desk.folder, path)
            restore(desk.folder, path, exact=exact)

    def put_image_back(self, desk):
        if image := self.images.get(desk.folder):
            self.hand_over(desk)
            desk.close()
            shutil.rmtree(desk.folder)
            shutil.copytree(image, desk.folder)
            self.desks[self.desks.index(desk)] = open_store(desk.folder)

    def hand_over(self, desk):
        """What only one desk holds is meant to go when that desk is put back exactly."""
        for one in (desk, self.random.choice([one for one in self.desks if one is not desk])):
            exchange_once(one)


def comparable(store):
    """Each desk notes for itself which of several erasures ended a consent."""
    rows = contents(store)
    return rows | {"consents": [(*row[:2], row[7] is None) for row in rows["consents"]]}


def one_person(merges, person):
    """Return all the UUIDs that have been merged with this one."""
    group = {person}
    for _ in merges:
        group |= {uuid for merge in merges if group & {*merge[:2]} for uuid in merge[:2]}
    return group


@pytest.mark.parametrize("seed", range(SEEDS))
def test_desks_converge_with_no_punch_lost_and_no_erased_face_back(seed, hub, tmp_path, new_desk):
    site = Site(seed, hub, tmp_path)
    try:
        for _ in range(90):
            site.step()
        settle(*site.desks)
        join_site(late := new_desk("late"), hub, PASSPHRASE)
        settle(*site.desks, late)
        rows = comparable(late)
        for desk in site.desks:
            theirs = comparable(desk)
            for name in rows:
                assert theirs[name] == rows[name], name
            assert [c.key for c in list_conflicts(desk)] == [c.key for c in list_conflicts(late)]
            assert (audit.find_tampering(desk), site_status(desk).unconfirmed) == (None, {})
    finally:
        for desk in site.desks:
            desk.close()

    people = list(all_people(late))
    assert len({person.id for person in people}) == len(people)
    erased = {row[4] for row in rows["erasures"] if row[2] == "person"}
    owners = {row[0]: row[1] for row in rows["punches"]}
    for key, person in site.punches.items():
        group = one_person(rows["merges"], person)
        assert group & erased or owners[key] in group & {person.uuid for person in people}
    for person in people:
        for _, crop in face_data.crops_of(late, person.id):
            assert person.active
            assert crop not in site.erased_crops
            assert person.uuid in one_person(rows["merges"], site.crops[crop])
