from collections import Counter

import pytest

from mlcore.datasets.labels import label_key
from mlcore.datasets.layouts.folder_labels import TWO_LEVELS, place_folders

# Each folder, then the label and split of its photos.
LAYOUTS = {
    "wrapped": "Beans/v2/rust=rust, Beans/v2/healthy=healthy, Beans=",
    "one label": "Beans/rust=rust",
    "no labels": "images=, My Photos=, =",
    "splits": "Training/rust=rust:train, Training/ok=ok:train, val/ok=ok:validation, Testing/rust=rust:test",
    "label first": "x/a/train=a:train, x/a/test=a:test, x/b/train=b:train, x/b/valid=b:validation",
    "doubled": "seg_train/seg_train/a=a:train, seg_train/seg_train/b=b:train, seg_test/seg_test/a=a:test",
    "containers": "train_set/images/a=a:train, train_set/images/b=b:train, TestData/a=a:test",
    "wrapper called test": "test/train/a=a:train, test/train/b=b:train, test/val/a=a:validation",
    "subfolders": "rust=rust, rust/north=rust, ok/north=ok, ok/south/late=ok",
    "unlabelled test": "x/train/a=a:train, x/train/b=b:train, x/test=:test",
    "test beside labels": "a=a, b=b, test=:test",
    "stand-in label": "train/a=a:train, train/b=b:train, test/unknown=",
    "real unknown": "train/a=a:train, train/unknown=unknown:train, test/unknown=unknown:test",
    "repository": "r/train/a=a:train, r/train/b=b:train, r/test/a=a:test, r/plots=, r/more/b=b",
    "asides": "x/a=a, x/b=b, docs=, x/unlabeled=, x/masks/a=",
    "wrapper called docs": "docs/a=a, docs/b=b",
    "batches": "2024/rust=rust, 2024/ok=ok, 2025-06/rust=rust, batch_3/ok=ok",
    "crops": "Bean/healthy=Bean/healthy, Bean/rust=Bean/rust, Pea/rust=Pea/rust",
    "crops without a healthy one": "Bean/rust=Bean/rust, Pea/wilt=Pea/wilt, Oat/batch 1=Oat",
    "crops beside a label": "Bean/healthy=Bean/healthy, Bean/esca=Bean/esca, Soil=Soil",
    "diseases together": "Healthy=Healthy, Sick/Rust=Sick/Rust, Sick/Esca=Sick/Esca",
    "groups above splits": "Trees/train/oak=Trees/oak:train, Herbs/train/mint=Herbs/mint:train",
    "places": "Farm A/oak=oak, Farm A/ash=ash, Greenhouse/oak=oak, 3 June 2025/ash=ash",
    "views": "oak/upper=oak, oak/lower=oak, ash/upper=ash, ash/lower=ash, ash/2=ash, oak/2=oak",
    "unpacked into itself": "Set A/oak=oak, Set A/ash=ash, set a/Set A/oak=oak, Set A/elm/elm=elm",
    "wrapper called as a label": "Oak/oak=oak, Oak/ash=ash",
    "additions": "oak=oak, ash=ash, New folder/oak=oak, more/oak=oak, more/ash=ash",
    "augmented": "Original Images/oak=oak, Original Images/ash=ash, Augmented Images/oak=",
    "augmented in a label": "oak/original=oak, oak/aug=, ash/original=ash, ash/aug=",
    "augmented alone": "Augmented/oak=oak, Augmented/ash=ash",
    "three versions": "x/color/oak=oak, x/color/ash=ash, x/grayscale/oak=, x/segmented/ash=",
    "two levels alike": "Gulu/oak=, Gulu/ash=, Lira/oak=, Lira/ash=",
    "split and label in one": "train_Oak=Oak:train, TestOak=Oak:test, "
    "train_ash 2=ash 2:train, ash 2-val=ash 2:validation",
    "split repeated": "train/oak=oak:train, train/ash=ash:train, test/oak_test=oak:test",
    "unknown split": "lernen/oak=oak, lernen/ash=ash, lernen/elm=elm, test/oak=oak:test, test/ash=ash:test",
    "drive": "x-20260101T120000Z-001/x/oak=oak, x-20260101T120000Z-1-002/x/ash=ash",
    "extras": "x/oak=oak, x/ash=ash, x/oak/Mask=, Sample images=, x/results=",
    "wrapper called samples": "samples/oak=oak, samples/ash=ash, =",
    "angles": "0=0, 90=90, -90=-90",
    "split word in a label": "test weight low=test weight low, normal=normal",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    expected = dict(case.split("=") for case in LAYOUTS[name].split(", "))
    placements = place_folders(Counter(tuple(filter(None, folder.split("/"))) for folder in expected))
    found = {"/".join(path): f"{p.label}:{p.split}".removesuffix(":None") for path, p in placements.items()}
    assert found == expected


def test_a_large_unlabelled_test_folder_does_not_make_the_wrapper_a_label():
    placements = place_folders({("x", "train", "a"): 5, ("x", "train", "b"): 5, ("x", "test"): 500})
    assert [placement.label for placement in placements.values()] == ["a", "b", ""]


def test_a_stray_folder_does_not_make_the_wrapper_a_label():
    placements = place_folders({("trees", "oak"): 50, ("trees", "ash"): 50, ("poster",): 2})
    assert {placement.problem for placement in placements.values()} == {TWO_LEVELS}


def test_plants_and_organs_come_from_subfolders():
    placements = place_folders({("oak", "Tree_1", "Bark"): 3, ("ash", "Tree_1", "leaf"): 3})
    assert [(p.group, p.organ) for p in placements.values()] == [
        ("oak/tree 1", "bark"),
        ("ash/tree 1", "leaf"),
    ]


def test_spellings_of_one_label_share_a_key_and_signs_do_not():
    assert (
        len(
            {
                label_key(n)
                for n in ["Leaf rust", "leaf_rust ", "LEAF-RUST", "leaf\u00a0 rust.", "leaf___rust"]
            }
        )
        == 1
    )
    assert label_key("oi\u0308dium") == label_key("Oïdium")
    different = ["90", "-90", "+90", "B", "B-", "B+", "1.5", "15", "_", "-"]
    assert len(set(map(label_key, different))) == len(different)
