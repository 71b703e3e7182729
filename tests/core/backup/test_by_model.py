"""benchmarks/crashes.py runs many more seeds."""

import pytest

from support.mishaps import Life


@pytest.mark.parametrize("seed", range(3))
def test_no_confirmed_record_is_silently_lost_and_no_erased_face_returns(tmp_path, seed):
    Life(tmp_path, seed).live(30)
