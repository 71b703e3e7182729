"""A site that lives through random work and random mishaps, beside a model of what it must hold.

Each step opens the site afresh, so every step is also a restart.
"""

import shutil
from datetime import timedelta
from random import Random

from facedesk.core.backup.damage import find_damage
from facedesk.core.backup.local import list_backups, make_backup, newest_good_backup
from facedesk.core.backup.restore import plan_exact, restore
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.exchange import import_history, imports
from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct, manual_punch
from facedesk.core.people import pins
from facedesk.core.people.roster import all_people, set_active
from facedesk.core.privacy.erasure import dropped_people, erase_face, erase_person
from facedesk.core.records.punch import Direction
from facedesk.core.site import audit
from facedesk.core.site.losses import accept_loss, describe_loss
from facedesk.core.site.opening import open_store
from facedesk.core.store.database import DATABASE_NAME, Store
from support.site import DAY, NOW, add_face, crash_with_a_bad_log, files_holding, punch

RECORDS = "SELECT id, person FROM punches UNION ALL SELECT id, person FROM corrections"
WORK = {"enroll": 4, "check_in": 6, "correct": 2, "visit": 1, "import_punches": 2, "undo_import": 1}
WORK |= {"erase_face": 2, "erase_person": 2, "deactivate": 1, "take_badge": 1}
MISHAPS = {"back_up": 4, "restore": 2, "go_back": 2, "damage": 3, "crash": 1}


class Life:
    def __init__(self, folder, seed):
        self.data, self.random, self.now = folder / "data", Random(seed), NOW
        self.records = {}
        """The owner of each punch and correction that was confirmed, and must be in the site."""
        self.dropped = {}
        """The same for those that going back dropped, which must be in some backup."""
        self.crops, self.erased_crops, self.erased_names = {}, set(), set()
        self.deactivated, self.without_badge, self.copies = set(), set(), []
        for step in ("enroll", "enroll", "back_up"):
            self.step(step)

    def live(self, steps):
        chances = WORK | MISHAPS
        for step in self.random.choices(list(chances), list(chances.values()), k=steps):
            self.step(step)

    def step(self, name):
        self.now += DAY
        if name in MISHAPS:
            getattr(self, name)()
        else:
            with open_store(self.data) as store:
                active = [person for person in all_people(store) if person.active]
                before = dict(store.db.execute(RECORDS))
                if active or name == "enroll":
                    getattr(self, name)(store, self.random.choice(active or [None]))
                self.records |= dict(set(store.db.execute(RECORDS)) - before.items())
        self.check(name)

    def check(self, step):
        with open_store(self.data) as store:
            assert self.records.keys() <= dict(store.db.execute(RECORDS)).keys(), step
            assert audit.find_tampering(store) is None, step
            assert describe_loss(store) is None, step
            everyone = list(all_people(store))
            crops = {crop for it in everyone for _, crop in face_data.crops_of(store, it.id)}
            assert not crops & self.erased_crops, step
            assert not self.deactivated & {it.uuid for it in everyone if it.active}, step
            assert not any(pins.badge_holder(store, code) for code in self.without_badge), step
        waiting = set(self.dropped)
        for backup in list_backups(self.data) if waiting else ():
            with Store(backup.path) as copy:
                waiting -= dict(copy.db.execute(RECORDS)).keys()
        assert not waiting, step
        if self.erased_names and (step in MISHAPS or step == "erase_person"):
            assert files_holding(self.data, self.erased_names, but="damaged-") == [], step

    def enroll(self, store, someone):
        if someone is None or self.random.random() < 0.6:
            person_id = self.random.randbytes(4).hex()
            name = f"Name{person_id} Surname{person_id}"
        else:
            person_id, name = someone.id, someone.name
        crop = self.random.randbytes(5000)
        add_face(store, person_id, name, self.now, [(crop, b"template")])
        pins.set_badge(store, person_id, f"B{self.random.randbytes(4).hex()}")
        self.crops.setdefault(person_id, set()).add(crop)

    def check_in(self, store, someone):
        for day in range(self.random.choice([1, 1, 8])):
            punch(store, someone.id, self.now + day * DAY)
        self.now += day * DAY

    def correct(self, store, someone):
        added = manual_punch(someone.id, self.now, "UTC", Direction.OUT, self.now)
        author = self.random.choice(list(all_people(store))).name
        correct(store, None, added, author.upper(), f"{author} saw it", self.now)

    def visit(self, store, someone):
        sign_in(store, f"Guest {self.now}", someone.name.lower(), self.now)

    def import_punches(self, store, someone):
        times = (self.now + timedelta(hours=9 * number) for number in range(30))
        file = self.data.with_suffix(".csv")
        file.write_text("id,time\n" + "".join(f"{someone.id},{t}\n" for t in times), "utf-8")
        self.now += 12 * DAY
        imports.apply(store, imports.preview(store, "punches", file, self.now), self.now)

    def undo_import(self, store, _):
        if done := [it for it in import_history.history(store) if it.state == "done"]:
            before = dict(store.db.execute(RECORDS))
            import_history.undo(store, self.random.choice(done).number)
            self.forget(before.keys() - dict(store.db.execute(RECORDS)).keys())

    def erase_face(self, store, someone):
        someone = self.random.choice([someone, *dropped_people(store)])
        erase_face(store, someone.id)
        self.erased_crops |= self.crops.get(someone.id, set())

    def erase_person(self, store, someone):
        someone = self.random.choice([someone, *dropped_people(store)])
        erase_person(store, someone.id)
        self.erased_crops |= self.crops.get(someone.id, set())
        spellings = (str, str.lower, str.upper)
        self.erased_names |= {spell(f"Name{someone.id}").encode() for spell in spellings}
        self.forget(
            [key for key, it in (self.records | self.dropped).items() if it == someone.uuid]
        )

    def deactivate(self, store, someone):
        set_active(store, someone.id, False)
        self.deactivated.add(someone.uuid)
        self.erased_crops |= self.crops.get(someone.id, set())

    def take_badge(self, store, someone):
        pins.set_badge(store, someone.id, code := f"T{self.random.randbytes(4).hex()}")
        make_backup(self.data, "daily", self.now, keep=2)
        pins.set_badge(store, someone.id, None)
        self.without_badge.add(code)

    def back_up(self):
        backup = make_backup(self.data, "daily", self.now, keep=2)
        # Erasures cannot reach this one.
        self.copies.append(shutil.copy(backup.path, self.data.with_name(backup.path.name)))

    def restore(self):
        restore(self.data, self.any_backup(), now=self.now)

    def go_back(self):
        plan = plan_exact(self.data, backup := self.any_backup())
        restore(self.data, backup, now=self.now, exact=plan)
        gone = self.missing()
        assert len(gone) <= plan.dropped["punches"] + plan.dropped["corrections"]
        self.dropped |= {key: self.records.pop(key) for key in gone}
        self.deactivated, self.without_badge = set(), set()

    def damage(self):
        path = self.data / DATABASE_NAME
        content, kind = bytearray(path.read_bytes()), self.random.randrange(8)
        if kind == 0:
            path.unlink()
        elif kind == 1:
            path.write_bytes(content[: self.random.randrange(len(content))])
        else:
            for _ in range(self.random.choice([1, 1, 5, 20])):
                start = 4096 * self.random.randrange(len(content) // 4096)
                content[start : start + 4096] = self.random.randbytes(4096)
            path.write_bytes(content)
        if not find_damage(self.data):
            return
        good = newest_good_backup(self.data)
        source = good.path if good and self.random.random() < 0.7 else self.copies[-1]
        done = restore(self.data, source, now=self.now)
        lost = [done.lost.get(table, 0) for table in ("punches", "corrections")]
        gone = self.missing()
        assert None in lost or len(gone) <= sum(lost)
        assert not gone or done.losses
        self.forget(gone)

    def crash(self):
        with open_store(self.data) as store:
            active = [person.id for person in all_people(store) if person.active]
        if active:
            crash_with_a_bad_log(self.data, self.random.choice(active), 3, self.now)
            self.now += 3 * DAY
            with open_store(self.data) as store:
                assert "3 punches" in describe_loss(store)
                accept_loss(store)

    def any_backup(self):
        return self.random.choice([*self.copies, *(it.path for it in list_backups(self.data))])

    def missing(self):
        with open_store(self.data) as store:
            return self.records.keys() - dict(store.db.execute(RECORDS)).keys()

    def forget(self, keys):
        for key in keys:
            self.records.pop(key, None)
            self.dropped.pop(key, None)
