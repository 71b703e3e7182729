import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from facedesk.core.faces.vision.face import Box, Face
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.lab.augmentation import COPIES, augmented_copies
from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.metrics import measure
from facedesk.core.lab.plan import MOST_PHOTOS, Plan, split_people, trainable
from facedesk.core.lab.recipes import PATIENCE, draw_pairs, draw_triplets, fit, semi_hard
from facedesk.core.lab.sampling import sample_pairs
from facedesk.core.lab.siamese import Examples, Siamese
from facedesk.core.lab.three_negatives import three_negatives
from facedesk.core.system.errors import Cancelled
from support.scenes import ADA, photo

SEEDS = st.integers(0, 1000)


def crowds(fewest):
    sizes = st.lists(st.integers(2, 5), min_size=fewest, max_size=45)
    return sizes.map(lambda sizes: np.arange(len(sizes)).repeat(sizes))


@given(crowds(12), SEEDS)
def test_each_person_is_in_exactly_one_part_of_a_split(people, seed):
    split = split_people(people, Plan(seed=seed))
    parts = [set(people[rows]) for rows in (split.train, split.validation, split.test)]
    assert sum(map(len, parts)) == len(set.union(*parts)) == len(set(people))
    assert min(map(len, parts)) >= 3


def test_a_large_dataset_is_cut_down_by_whole_people():
    people = [f"p{row // 7}" for row in range(2 * MOST_PHOTOS)] + ["alone"]
    kept = trainable(Dataset("many", people, list(range(len(people)))), seed=0)
    assert MOST_PHOTOS - 7 < len(kept.photos) <= MOST_PHOTOS
    assert [people[row] for row in kept.photos] == kept.people
    assert all(kept.people.count(person) == people.count(person) > 1 for person in set(kept.people))


@given(crowds(3), SEEDS)
def test_pairs_are_balanced_and_truly_labelled(people, seed):
    pairs, truths = draw_pairs(people, sample_pairs(people)[0], np.random.default_rng(seed))
    assert truths.mean() == 0.5
    assert ((people[pairs[:, 0]] == people[pairs[:, 1]]) == truths).all()


def test_negatives_are_redrawn_each_epoch():
    people, random = np.arange(30).repeat(10), np.random.default_rng(0)
    draws = [draw_pairs(people, sample_pairs(people)[0], random) for _ in range(2)]
    first, second = ({tuple(pair) for pair in pairs[truths == 0]} for pairs, truths in draws)
    assert len(first & second) < len(first) / 10


@given(crowds(2), SEEDS)
def test_a_semi_hard_negative_is_the_nearest_stranger_beyond_the_positive(people, seed):
    random = np.random.default_rng(seed)
    distances = torch.tensor(random.random((len(people), len(people))))
    drawn = draw_triplets(people, 2, random)
    assert (np.bincount(people[drawn[:, 0]]) == 2).all()
    assert (people[drawn[:, 0]] != people[drawn[:, 2]]).all()
    for anchor, positive, negative in semi_hard(distances, people, drawn):
        assert anchor != positive
        assert people[anchor] == people[positive] != people[negative]
        strangers = distances[anchor][people != people[anchor]]
        beyond = strangers[strangers > distances[anchor, positive]]
        assert distances[anchor, negative] == (beyond.min() if len(beyond) else strangers.max())


def noisy(seed, loud=slice(8, 12)):
    """Twenty people who differ on eight axes, where four axes hold nothing but loud noise."""
    random, people = np.random.default_rng(seed), np.arange(20).repeat(8)
    rows = random.normal(0, 0.1, (len(people), 12))
    rows[:, :8] += random.normal(size=(20, 8))[people]
    rows[:, loud] += random.normal(0, 3, (len(people), 4))
    return Examples.of([torch.tensor(rows, dtype=torch.float32)[:, None]], people)


def unchanging_layer():
    layer = torch.nn.Linear(12, 12, bias=False)
    torch.nn.init.eye_(layer.weight)
    return layer


@pytest.mark.parametrize(
    "plan",
    [
        Plan("head"),
        Plan("head", augment=True, unfreeze=True),
        Plan("triplet", mining="random", triplets=200),
        Plan("triplet", mining="semi-hard", triplets=200),
    ],
    ids=["head", "unfrozen", "random", "semi-hard"],
)
def test_training_learns_what_to_ignore_in_people_it_never_saw(plan):
    model, test = Siamese([] if plan.frozen else [unchanging_layer()], None), noisy(3)
    before = measure(model.scorer(test), test.labels).roc.eer
    fit(model, noisy(1), noisy(2), plan)
    assert measure(model.scorer(test), test.labels).roc.eer < before / 2


def test_training_that_only_harms_other_people_stops_early_and_is_undone():
    layer = unchanging_layer()
    history = fit(Siamese([layer], None), noisy(1), noisy(2, loud=slice(4)), Plan("triplet"))
    assert (history.best_epoch, history.epochs) == (0, PATIENCE)
    assert torch.equal(layer.weight, torch.eye(12))


def test_training_can_be_cancelled():
    def cancel(done, total):
        if done:
            raise Cancelled

    threads = torch.get_num_threads()
    with pytest.raises(Cancelled):
        fit(Siamese([], None), noisy(1), noisy(2), Plan(), cancel)
    assert torch.get_num_threads() == threads


def test_augmented_copies_differ_a_little_and_follow_the_seed():
    shot = Shot.of(photo(ADA), Face(Box(10, 25, 82, 105), np.zeros((5, 2), np.float32), 1))
    copies = augmented_copies([shot], seed=0)
    assert len({copy.jpeg for copy in copies}) == COPIES
    assert [copy.jpeg for copy in augmented_copies([shot], 0)] == [copy.jpeg for copy in copies]
    for copy in copies:
        assert 0.7 < np.corrcoef(copy.image.ravel(), shot.image.ravel())[0, 1] < 0.999


def test_three_negatives_let_one_stranger_in_four_through_even_with_perfect_scores():
    people = np.arange(30).repeat(4)
    scores = (people[:, None] == people) + np.random.default_rng(0).random((120, 120)) / 2
    accepted = three_negatives(lambda left, right: scores[left, right], people)
    assert accepted.true_claims == 1
    assert accepted.false_claims == pytest.approx(0.25, abs=0.04)
