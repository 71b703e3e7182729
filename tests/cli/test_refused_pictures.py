from datetime import UTC, datetime, timedelta

from facedesk.core.checkin.refused_pictures import count_refused_picture
from facedesk.core.site.opening import open_store


def test_refused_pictures_are_counted_by_the_minute(facedesk, folders):
    start = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(days=3)
    with open_store(folders.data) as store:
        for seconds in (5, 50, 70):
            count_refused_picture(store, start + timedelta(seconds=seconds))
    listed = facedesk("refused-pictures", "--json")
    assert [(datetime.fromisoformat(row["time"]), row["count"]) for row in listed.records] == [
        (start + timedelta(minutes=1), 1),
        (start, 2),
    ]
    assert "3 pictures were refused" in listed.err
    assert facedesk("refused-pictures", "--days", "2").out == ""
