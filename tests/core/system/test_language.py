import re
import runpy
from datetime import date, time
from pathlib import Path
from string import Formatter

import pytest

from facedesk.core.privacy.consent import notice_text, set_notice_template
from facedesk.core.site.settings import change_settings
from facedesk.core.system import language
from facedesk.core.system.language import show_date, show_number, show_time, speaking, tr

TOOL = runpy.run_path(str(Path(__file__).parents[3] / "packaging" / "translations.py"))
OTHERS = sorted(language.LANGUAGES.keys() - {"en"})


@pytest.fixture(scope="module")
def used():
    return TOOL["messages"]()


def blanks(text):
    fields = [(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None]
    return sorted(fields), set(re.findall(r"\$[a-z]+", text))


@pytest.mark.parametrize("tongue", OTHERS)
def test_each_catalogue_is_complete_and_compiled(tongue, used):
    """If this fails, run packaging/translations.py."""
    catalogue = TOOL["updated"](tongue, used)
    assert TOOL["untranslated"](catalogue) == []
    assert TOOL["compiled"](catalogue) == (language.CATALOGUES / f"{tongue}.mo").read_bytes()
    for message in filter(lambda message: message.id, catalogue):
        plural = message.pluralizable
        for text in message.string if plural else [message.string]:
            assert blanks(text) == blanks(message.id[1] if plural else message.id)


@pytest.mark.parametrize(
    ("site", "written", "letter"),
    [
        (("en", "", "America/Chicago"), "Mar 2, 2026 5:30 PM 1,234.5", True),
        (("en", "", "Europe/London"), "2 Mar 2026 17:30 1,234.5", False),
        (("en", "gb", "America/Chicago"), "2 Mar 2026 17:30 1,234.5", False),
        (("es", "", "Europe/Madrid"), "2 mar 2026 17:30 1.234,5", False),
        (("de", "", "America/Chicago"), "2. März 2026 17:30 1.234,5", True),
    ],
)
def test_dates_times_numbers_and_paper_follow_the_locale(site, written, letter):
    language.use_language(*site)
    parts = (show_date(date(2026, 3, 2)), show_time(time(17, 30)), show_number(1234.5, 1))
    assert " ".join(" ".join(parts).split()) == written
    assert language.uses_letter_paper() == letter


def test_a_persons_language_holds_only_while_they_are_spoken_to():
    language.use_language("es")
    with speaking("de"):
        assert tr("Welcome") == "Willkommen"
    with speaking(""):
        assert tr("Cancel") == "Cancelar"


def test_a_sites_own_notice_is_never_swapped_for_a_translation_of_the_standard_one(store):
    change_settings(store, organisation="Harbour")
    assert notice_text(store, "fr").startswith("Harbour souhaite")
    set_notice_template(store, "Our own words.")
    assert notice_text(store, "fr") == "Our own words."
    set_notice_template(store, "Nos propres mots.", "fr")
    assert (notice_text(store, "fr"), notice_text(store)) == ("Nos propres mots.", "Our own words.")


def test_messages_follow_the_sites_language_and_json_does_not(facedesk):
    facedesk("config", "set", "language", "es")
    assert "Nadie tiene el ID" in facedesk("people", "export", "7").err
    (setting,) = facedesk("config", "get", "liveness", "--json").records
    assert setting == {"key": "liveness", "value": True}
