"""`hdf-cnn` and its baselines `twin-alexnet` and `twin-densenet`, trained in two stages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mlcore.catalogue.networks.settings import FusionSettings
from mlcore.i18n import gettext as _
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.augmentation import THREE_SCALES
from mlcore.methods.loop.method import NetworkMethod, settings_of
from mlcore.methods.loop.steps import Stage
from mlcore.methods.nets.base import Network
from mlcore.methods.nets.fusion import ALEXNET, MACRO, Fusion, dense_branch, plain_branch
from mlcore.samples import Sample

WHOLE = re.compile(r"whole|entire|habit|scene|^(plant|tree)s?$", re.IGNORECASE)
"""The organ tags of whole plants and cluttered scenes. Any other tag marks a close-up or a scan."""


class TwoStages(NetworkMethod):
    sharp_crops = True
    paper = THREE_SCALES

    def build(self, spec: ModelSpec, settings: FusionSettings) -> Network:
        if spec.method == "twin-alexnet":
            branches = plain_branch(ALEXNET), plain_branch(ALEXNET)
        else:
            branches = (
                plain_branch(MACRO) if spec.method == "hdf-cnn" else dense_branch(),
                dense_branch(),
            )
        return Fusion(len(spec.labels), *branches, settings.dense_width)

    def stages(self, network: Network, spec: ModelSpec, samples: Sequence[Sample]) -> list[Stage]:
        assert isinstance(network, Fusion)
        share, augmentation = settings_of(spec).second_stage, self.augmentation(spec)
        if not share:
            return [Stage(augmentation)]
        close_ups, wholes = _rows_by_organ(samples, whole=False), _rows_by_organ(samples, whole=True)
        crops, frames = augmentation, augmentation
        if close_ups is None or wholes is None:
            close_ups = wholes = None
            crops = replace(augmentation, zooms=augmentation.zooms[1:] or augmentation.zooms)
            frames = replace(augmentation, zooms=augmentation.zooms[:1])
        return [
            Stage(crops, _("Training the micro branch"), close_ups, [network.macro], 1 - share),
            Stage(frames, _("Training the macro branch"), wholes, [network.stem, network.micro], share),
        ]


def _rows_by_organ(samples: Sequence[Sample], whole: bool) -> list[int] | None:
    """The photos of one stage, or None where no tag names it.

    An untagged photo serves both stages. A label with no photo for the stage brings all that it has,
    since the classifier trains in both stages and would otherwise unlearn it.
    """
    tagged = [bool(sample.organ) and bool(WHOLE.search(sample.organ)) == whole for sample in samples]
    if not any(tagged):
        return None
    suits = [tag or not sample.organ for sample, tag in zip(samples, tagged, strict=True)]
    served = {sample.label for sample, suited in zip(samples, suits, strict=True) if suited}
    return [row for row, sample in enumerate(samples) if suits[row] or sample.label not in served]


METHOD = TwoStages()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
