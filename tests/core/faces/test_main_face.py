"""Finding the face that a photo is of, in photos as people really take and scan them."""

import cv2
import numpy as np
import pytest

from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.vision.covering import covering
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.people.shot_review import take_shot
from support.coverings import HATS, MASKS, with_hard_hat, with_mask
from support.data import evaluation_data
from support.photos import portrait_pixels
from support.scenes import ADA, photo


def pasted(page, picture, left, top):
    page[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return page


@pytest.mark.parametrize("turns", range(4))
def test_a_photo_ends_upright_however_it_lies(engine, turns):
    for upright in (portrait_pixels(), photo(ADA)):
        main = engine.examine(np.ascontiguousarray(np.rot90(upright, turns)))
        assert np.array_equal(main.image, upright)


@pytest.mark.parametrize("name", ["Mary_Anne_Souza", "Chang_Dae-whan", "Kirk_Johnson"])
def test_an_upright_photo_is_not_turned_over(engine, name):
    for image in map(read_photo, find_photos(evaluation_data("lfw") / name)):
        assert engine.examine(image).image is image


@pytest.mark.parametrize("width", [90, 105, 180])
def test_a_small_face_is_found_in_a_4k_frame(engine, tmp_path, width):
    portrait = portrait_pixels()
    scale = width / engine.examine(portrait).face.box.width
    small = cv2.resize(portrait, None, fx=scale, fy=scale)
    frame = pasted(np.full((2160, 3840, 3), 150, np.uint8), small, 2500, 700)
    cv2.imwrite(str(tmp_path / "4k.jpg"), frame)
    main = engine.examine(read_photo(tmp_path / "4k.jpg"))
    assert main.face.box.width / main.image.shape[1] == pytest.approx(width / 3840, rel=0.15)


@pytest.mark.parametrize(("left", "top"), [(60, 60), (60, 1000), (450, 1100), (950, 2000)])
def test_a_scanned_id_card_has_one_main_face_despite_its_ghost(engine, left, top):
    portrait = cv2.resize(photo(ADA), None, fx=2.2, fy=2.2)
    ghost = 90 + cv2.resize(portrait, None, fx=0.55, fy=0.55) // 3 * 2 - 5
    page = pasted(np.full((2339, 1654, 3), 250, np.uint8), portrait, left, top)
    main = engine.examine(pasted(page, ghost, left + 330, top + 90))
    assert main.alone
    assert main.face.box.contains((left + 100, top + 130))


def test_a_mask_or_a_hard_hat_is_told_from_a_bare_face(engine):
    bare = portrait_pixels()
    face = engine.examine(bare).face
    assert covering(bare, face) is None
    for dress, colours, hint in (
        (with_mask, MASKS, Hint.LOWER_MASK),
        (with_hard_hat, HATS, Hint.RAISE_HAT),
    ):
        found = [engine.examine(dress(bare, face, colour)) for colour in colours]
        assert sum(covering(main.image, main.face) is hint for main in found) >= len(colours) - 1


def test_a_shot_in_a_mask_is_enrolled_with_a_handicap(engine):
    bare = portrait_pixels()
    for image, lowered in ((bare, False), (with_mask(bare, engine.examine(bare).face), True)):
        shot = take_shot(engine, image)
        enrolled, seen = engine.templates([shot]), engine.template(shot.image, shot.face)[None]
        assert (likeness(enrolled, seen) < likeness(seen, seen) - 0.01).item() is lowered


def test_a_refusal_says_that_a_mask_may_be_the_cause(engine, recogniser, add):
    add("ada", photo(ADA))
    bare = portrait_pixels()
    verdict = recogniser.identify(with_mask(bare, engine.examine(bare).face))
    assert verdict.person is None
    assert "A mask seems to hide the face" in verdict.reason
