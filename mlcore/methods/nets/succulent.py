"""Li, Wu, Liu and Ma's two networks for succulent varieties."""

from torch import nn

from mlcore.methods.nets.base import Network, dense_head, pooled_convolution


def m1(labels: int) -> Network:
    table = [(3, 64, 3), (64, 16, 3)]
    stages = [pooled_convolution(*row, nn.MaxPool2d(3, stride=1, padding=1)) for row in table]
    return Network(64, stages, dense_head(16 * 64 * 64, [128, 128], labels))


def m2(labels: int) -> Network:
    table = [(3, 32, 5), (32, 64, 5), (64, 128, 3), (128, 128, 3)]
    stages = [pooled_convolution(*row, nn.MaxPool2d(2)) for row in table]
    return Network(100, stages, dense_head(128 * 6 * 6, [1024, 512], labels))
