"""The standard wording of the consent notice and the door sign, a paragraph at a time."""

from typing import Final

from facedesk.core.system.language import later

STANDARD: Final = {
    "consent": (
        later(
            "$organisation would like to recognise your face at this desk, to record when you "
            "arrive and leave."
        ),
        later(
            "What is kept: a few small pictures of your face, and the measurements (biometric "
            "templates) made from them. They are encrypted, and held only in this organisation's "
            "check-in system and its backups. They are not sold or shared, and are used for "
            "nothing else."
        ),
        later(
            "For how long: until you ask us to erase them, you leave, or you have not checked in "
            "for $months months. The record of your hours is kept separately, for as long as the "
            "law requires."
        ),
        later(
            "It is your choice: you can check in with a PIN or a badge instead, with no "
            "disadvantage. At any time you can ask at the desk to withdraw your consent, or for a"
            " copy of everything held about you."
        ),
        later(
            "By agreeing, you confirm that you have read this notice and allow $organisation to "
            "collect and use your face data in this way."
        ),
    ),
    "door-sign": (
        later("$organisation uses a camera at this desk to check in people who have agreed to it."),
        later(
            "If you step up to the desk, your face is compared with theirs and then forgotten. If"
            " you only pass by, it is not compared at all. No video is recorded."
        ),
        later(
            "You can always use a PIN or a badge, or sign in as a visitor. Ask at the desk for "
            "the full notice."
        ),
    ),
}
