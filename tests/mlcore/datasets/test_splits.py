import io
from collections import Counter, defaultdict
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.datasets.splits import assign_splits, carve_validation, find_leaks
from mlcore.images.fingerprints import fingerprint
from mlcore.samples import Sample
from mlcore.synthetic import draw_leaf

TWIN = fingerprint(draw_leaf("rust", 0, 64))


def sample(digest, label="a", split=None, group=""):
    return Sample(digest, io.BytesIO, label, split, group)


def many(label, count, split=None, start=0):
    return [sample(f"{label}{number}", label, split) for number in range(start, start + count)]


def counts(samples, label="a"):
    found = Counter(each.split for each in samples if each.label == label)
    return found["train"], found["validation"], found["test"]


def test_each_label_is_shared_out_and_thin_ones_all_train():
    result = assign_splits(many("a", 200) + many("b", 20) + many("c", 19) + many("d", 10), {})
    assert [counts(result, label) for label in "abcd"] == [(140, 30, 30), (14, 3, 3), (19, 0, 0), (10, 0, 0)]


def test_the_seed_decides_and_the_order_does_not():
    samples = many("a", 50) + many("b", 33)
    assert (
        assign_splits(samples, {})
        == assign_splits(samples[::-1], {})[::-1]
        != assign_splits(samples, {}, seed=1)
    )


def test_photos_added_one_at_a_time_reach_every_split_and_move_no_other():
    samples = []
    for new in many("a", 200):
        grown = assign_splits([*samples, new], {})
        assert grown[:-1] == samples
        samples = grown
    assert all(15 <= held <= 42 for held in counts(samples)[1:])


def test_new_photos_follow_their_plant_or_near_copy():
    old = [sample("1", split="test", group="plant"), sample("2", split="validation")]
    result = assign_splits([*old, sample("3", group="plant"), sample("4")], {"2": TWIN, "4": TWIN})
    assert [each.split for each in result] == ["test", "validation", "test", "validation"]
    assert result[1].group == result[3].group != ""


def test_leaks_are_listed_and_dropped():
    samples = [
        sample("1", split="train", group="plant"),
        sample("same plant", split="test", group="plant"),
        sample("near copy", split="validation"),
        sample("clean", split="test"),
    ]
    prints = {"1": TWIN, "near copy": TWIN, "not a sample": TWIN}
    assert [(leak.sample, leak.twin) for leak in find_leaks(samples, prints)] == [
        (samples[1], samples[0]),
        (samples[2], samples[0]),
    ]
    assert [each.digest for each in assign_splits(samples, prints)] == ["1", "clean"]


def test_large_plants_are_held_out_whole_but_never_the_only_one():
    plants = [replace(each, group=str(index // 10)) for index, each in enumerate(many("a", 40))]
    one = [replace(each, group="only") for each in many("b", 40)]
    result = assign_splits(plants + one, {})
    assert (counts(result), counts(result, "b")) == ((20, 10, 10), (40, 0, 0))


def test_validation_is_carved_from_new_photos_of_a_source_without_any():
    old, new = many("a", 40, "train") + many("a", 5, "validation", 40), many("a", 20, "train", 100)
    result = carve_validation(old + new, {}, new={each.digest for each in new})
    assert result[:45] == old and counts(result[45:]) == (17, 3, 0)
    assert carve_validation(old + new, {}) == old + new


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("ab"),
            st.sampled_from([None] * 6 + ["train", "validation", "test"]),
            st.integers(-30, 20),
        ),
        min_size=40,
        max_size=90,
    )
)
def test_no_plant_straddles_and_no_split_changes(rows):
    samples = [
        sample(str(n), label, split, str(plant) * (plant > 0)) for n, (label, split, plant) in enumerate(rows)
    ]
    result = assign_splits(samples, {})
    splits = defaultdict(set)
    for each in result:
        assert each.split and samples[int(each.digest)].split in (None, each.split)
        splits[each.group or f"alone {each.digest}"].add(each.split)
    assert all(len(found) == 1 for found in splits.values())
    assert len(result) + len(find_leaks(samples, {})) == len(samples)
    assert assign_splits(result, {}) == result
