"""Each network against its paper's table."""

import importlib

import pytest
import torch
from torch import nn

from mlcore.catalogue import find_method
from mlcore.methods.nets.alexnet import ResponseNorm
from mlcore.methods.nets.centring import crop, find_window
from mlcore.methods.nets.fusion import DenseLayer
from tests.fixtures.shapes import spec_of


def built(method, **changes):
    spec = spec_of(method, "paper", "abcde", **changes)
    with torch.device("meta"):
        return importlib.import_module(find_method(method).module).METHOD.build(spec, spec.settings)


def shapes(network):
    maps = network.maps(torch.empty(2, 3, network.side, network.side, device="meta"))
    return [(each.shape[1], each.shape[2]) for each in maps.values()]


def layers(network, kind):
    return [module for module in network.modules() if isinstance(module, kind)]


@pytest.mark.parametrize(
    ("method", "side", "kernels", "maps", "dense"),
    [
        ("succulent-m1", 64, [3, 3], [(64, 64), (16, 64)], [128, 128, 5]),
        ("succulent-m2", 100, [5, 5, 3, 3], [(32, 50), (64, 25), (128, 12), (128, 6)], [1024, 512, 5]),
        ("e-capsnet", 147, [7, 6, 6, 9], [(32, 71), (64, 33), (128, 28)], []),
        ("capsnet", 28, [9, 9], [(256, 20)], []),
        ("cnn-svm", 128, [5, 5, 5], [(16, 64), (32, 32), (64, 16)], [5]),
        (
            "improved-alexnet",
            256,
            [11, 5, 3, 3, 3],
            [(96, 30), (256, 14), (384, 6), (384, 2), (256, 1)],
            [4096, 5],
        ),
        (
            "alexnet",
            256,
            [11, 5, 3, 3, 3],
            [(96, 30), (256, 14), (384, 14), (384, 14), (256, 6)],
            [4096, 4096, 5],
        ),
    ],
)
def test_layers(method, side, kernels, maps, dense):
    network = built(method)
    assert network.side == side
    assert [layer.kernel_size[0] for layer in layers(network, nn.Conv2d)] == kernels
    assert shapes(network) == maps
    assert [layer.out_features for layer in layers(network, nn.Linear)] == dense


@pytest.mark.parametrize(("method", "capsules"), [("e-capsnet", 3200), ("capsnet", 1152)])
def test_capsules_of_8_feed_one_of_16_for_each_label_without_bias(method, capsules):
    head = built(method).head
    assert head.primary.out_channels == 32 * 8
    assert [tuple(each.shape) for each in head.parameters(recurse=False)] == [(5 * 16, 8 * capsules)]


@pytest.mark.parametrize(("pools", "dense_layers"), [(3, 1), (4, 3), (5, 2)])
def test_alexnet_ablations(pools, dense_layers):
    network = built(
        "improved-alexnet", pools=pools, dense_layers=dense_layers, activation="relu", dropout=0.3
    )
    assert len(layers(network, nn.MaxPool2d)) == pools
    assert len(layers(network, nn.Linear)) == dense_layers
    assert [layer.p for layer in layers(network, nn.Dropout)] == [0.3] * (dense_layers - 1)
    assert not layers(network, nn.LeakyReLU)
    assert network(torch.empty(2, 3, 256, 256, device="meta")).shape == (2, 5)


@pytest.mark.parametrize(("method", "stage"), [("e-capsnet", 3), ("capsnet", 1), ("improved-alexnet", 3)])
def test_a_cell_is_drawn_over_the_pixels_that_it_sees(method, stage):
    network = built(method).to_empty(device="cpu")
    first, stride = 0.5, 1
    for layer in layers(network.stages[:stage], nn.Conv2d | nn.MaxPool2d):
        kernel, step, padding = (
            torch.tensor(each).max().item() for each in (layer.kernel_size, layer.stride, layer.padding)
        )
        first, stride = first + stride * ((kernel - 1) / 2 - padding), stride * step
    cells = torch.zeros([shapes(built(method))[stage - 1][1]] * 2)
    cells[2, 2] = 1
    drawn = network.over_photo(cells, None).sum(0)
    assert len(drawn) == network.side
    assert (drawn * (torch.arange(len(drawn)) + 0.5)).sum() / drawn.sum() == pytest.approx(
        first + 2 * stride, abs=1
    )


def test_response_norm_is_alexnets():
    maps = 50 * torch.randn(2, 12, 3, 3, generator=torch.Generator().manual_seed(0))
    # torch divides α by n; AlexNet does not.
    torch.testing.assert_close(ResponseNorm(12)(maps), nn.LocalResponseNorm(5, 5e-4, 0.75, 2)(maps))


def test_hdf_cnn():
    network = built("hdf-cnn")
    assert shapes(network) == [(32, 56), (128, 7), (313, 7), (256, 7)]
    assert len(layers(network.stem, nn.Conv2d)) == len(layers(network.stem, nn.AvgPool2d)) == 2
    assert len(layers(network.macro, nn.Conv2d | nn.MaxPool2d)) == 11
    assert {layer.kernel_size[0] for layer in layers(network.macro, nn.Conv2d)} == {5, 7}
    blocks = "".join("d" if isinstance(layer, DenseLayer) else " " for layer in network.micro).split()
    assert list(map(len, blocks)) == [6, 12, 24, 10]
    assert {layer.layers[-1].out_channels for layer in layers(network, DenseLayer)} == {12}
    assert [layer.out_features for layer in layers(network, nn.Linear)] == [4096, 4096, 5]


@pytest.mark.parametrize("method", ["twin-alexnet", "twin-densenet"])
def test_twins_have_like_branches_with_their_own_weights(method):
    network = built(method)
    assert repr(network.macro) == repr(network.micro)
    assert network.macro is not network.micro


def test_centring_ignores_place_and_specks():
    board = torch.zeros(3, 3, 64, 64)
    board[0, :, 8:20, 40:46] = board[1, :, 40:52, 10:16] = board[1, :, 5, 60] = 255
    centre, half = find_window(board)
    torch.testing.assert_close(centre[0], torch.tensor([43, 14]) / 32 - 1, atol=1e-3, rtol=0)
    first, second, _ = crop(board, centre, half)
    assert (first - second).abs().max() < 1
    assert half[2] == 1, "an empty board is left whole"
