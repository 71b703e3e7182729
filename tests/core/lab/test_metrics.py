from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facedesk.core.lab import sampling
from facedesk.core.lab.metrics import Roc, measure, one_shot, pair_accuracy
from facedesk.core.lab.sampling import one_shot_trials, sample_pairs, split_by_person
from facedesk.core.lab.stages import stages
from facedesk.core.system.errors import UserError

tied_scores = st.lists(st.integers(0, 9), min_size=1, max_size=30).map(lambda x: np.array(x, float))
labels = st.lists(st.sampled_from("abcdefg"), max_size=20).flatmap(
    lambda more: st.permutations([*"aabb", *more]).map(np.array)
)


@given(tied_scores, tied_scores)
def test_the_area_is_the_chance_that_a_same_pair_wins(same, different):
    wins = np.sign(same[:, None] - different).mean() / 2 + 0.5
    assert Roc.of(same, different).auc == pytest.approx(wins)


@given(tied_scores, tied_scores, st.sampled_from([0, 0.1, 0.25, 0.5]))
def test_true_accepts_are_those_of_the_best_real_threshold(same, different, rate):
    best = max((same >= t).mean() for t in range(11) if (different >= t).mean() <= rate)
    assert Roc.of(same, different).true_accepts_at(rate) == pytest.approx(best)


@pytest.mark.parametrize(("apart", "eer"), [(0, 0.5), (2, 0.1587), (40, 0)])
def test_the_equal_error_rate_of_two_bell_curves_is_their_overlap(apart, eer):
    same, different = np.random.default_rng(0).normal(size=(2, 20_000))
    assert Roc.of(same + apart, different).eer == pytest.approx(eer, abs=0.006)


def test_a_scorer_that_knows_nothing_wins_one_trial_in_n():
    random = np.random.default_rng(0)
    curve = one_shot(lambda left, _: random.random(len(left)), np.arange(200) // 5)
    assert list(curve) == list(range(2, 22))
    assert list(curve.values()) == pytest.approx([1 / ways for ways in curve], abs=0.04)


@pytest.mark.parametrize("constant", [1.0, np.nan])
def test_ties_win_no_trial(constant):
    metrics = measure(lambda left, _: np.full(len(left), constant), np.arange(40) // 4)
    assert set(metrics.one_shot.values()) == {0}
    assert (metrics.roc.auc, metrics.roc.eer, metrics.pair_accuracy) == (0.5, 0.5, 0.5)


def test_a_perfect_scorer_is_perfect_at_the_rates_that_can_be_measured():
    people = np.arange(40) // 4
    metrics = measure(lambda left, right: (people[left] == people[right]).astype(float), people)
    assert (metrics.roc.auc, metrics.roc.eer, metrics.pair_accuracy) == (1, 0, 1)
    assert set(metrics.one_shot.values()) == {1}
    assert metrics.true_accepts == {0.1: 1, 0.01: 1}


def test_a_fold_is_judged_at_the_threshold_of_the_others():
    scores = np.array([1.0, 0, 1, 0, 1, 0, 11, 10])
    same = np.arange(8) % 2 == 0
    assert pair_accuracy(scores, same, np.arange(8) // 2).tolist() == [1, 1, 1, 0.5]


@given(labels)
def test_a_small_set_gives_every_pair_once(people):
    same, different = sample_pairs(people)
    assert (people[same[:, 0]] == people[same[:, 1]]).all()
    assert (people[different[:, 0]] != people[different[:, 1]]).all()
    found = sorted(tuple(sorted(pair)) for pair in [*same, *different])
    assert found == list(combinations(range(len(people)), 2))


def test_the_largest_set_gives_a_bounded_and_even_sample():
    people = np.arange(50_000) // 10
    same, different = sample_pairs(people)
    assert (len(same), len(different)) == (sampling.MOST_SAME_PAIRS, sampling.MOST_DIFFERENT_PAIRS)
    assert np.histogram(different, 5)[0] == pytest.approx(different.size / 5, rel=0.01)


@settings(max_examples=10)
@given(labels)
def test_a_trial_has_one_other_photo_of_its_person(people):
    probes, candidates = one_shot_trials(people)
    assert (candidates[:, 0] != probes).all()
    assert ((people[candidates] == people[probes, None]) == (np.arange(21) == 0)).all()


def test_ten_people_fill_a_trial_without_repeating_a_photo():
    _, candidates = one_shot_trials(np.arange(100) // 10)
    assert {len(set(trial)) for trial in candidates} == {21}


def test_a_split_is_by_person_and_follows_its_seed():
    people = np.arange(400) % 40
    train, test = split_by_person(people, 10, seed=1)
    assert (len(set(people[train])), len(set(people[test]))) == (30, 10)
    assert (test == split_by_person(people, 10, seed=1)[1]).all()
    assert (test != split_by_person(people, 10, seed=2)[1]).any()


@pytest.mark.parametrize("people", ["", "abc", "aaaa", "aabc"])
def test_too_few_people_with_two_photos_are_refused(people):
    with pytest.raises(UserError, match="too little to measure"):
        sample_pairs(list(people))


def test_stages_fill_one_bar_by_their_weights():
    shares = []
    first, second = stages(lambda done, total: shares.append(done / total), 3, 1)
    first(1, 2), first(2, 2), second(0, 0), second(7, 7)
    assert shares == [0.375, 0.75, 0.75, 1]
