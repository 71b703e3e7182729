"""Qt's own words and formats: its file and print dialogs, calendars and number boxes."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from facedesk.core.system.language import current_locale, language


@contextmanager
def qt_translated() -> Iterator[None]:
    QLocale.setDefault(locale := QLocale(current_locale()))
    translator = QTranslator()
    # Only where the pages are translated too. Qt's Arabic would mirror the English ones.
    if language() == "es":
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        translator.load(locale, "qtbase", "_", folder)
        QCoreApplication.installTranslator(translator)
    try:
        yield
    finally:
        QCoreApplication.removeTranslator(translator)
