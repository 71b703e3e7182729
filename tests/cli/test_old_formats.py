"""Sites made by earlier versions (see fixtures/make_site.py) open with everything in them."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from skimage.data import astronaut

from facedesk.core.people import pins
from facedesk.core.site import audit, keys
from facedesk.core.site.opening import open_store
from facedesk.core.store import migrations
from support.operators import check_admin_pin
from support.site import NOW

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("number", range(1, migrations.newest_format() + 1))
def test_a_site_of_each_format_still_opens(number, folders, facedesk, tmp_path):
    shutil.copytree(FIXTURES / f"format-{number}", folders.data)
    keys.keep_face_key(bytes.fromhex((folders.data / "face-key.hex").read_text()))
    ImageOps.mirror(Image.fromarray(astronaut())).save(tmp_path / "photo.jpg")

    assert facedesk("identify", tmp_path / "photo.jpg", "--json").records[0]["person"] == "007"
    shifts = facedesk("report", "--from", "2026-03-02", "--to", "2026-03-02", "--json").records
    assert {shift["person"]: shift["hours"] for shift in shifts} == {"007": 8, "2": 4.5}
    with open_store(folders.data) as store, open_store(tmp_path / "new") as new:
        assert pins.check_pin(store, "2", "2468", NOW) == pins.check_badge(store, "B-0002", NOW)
        check_admin_pin(store, "1357", NOW)
        assert audit.find_tampering(store) is None
        # This fails if the schema is edited without a migration.
        schema = "SELECT name, sql FROM sqlite_master"
        assert dict(store.db.execute(schema)) == dict(new.db.execute(schema))
