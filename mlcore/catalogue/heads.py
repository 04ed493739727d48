"""The methods that fit a head on a frozen backbone."""

from pydantic import Field

from mlcore.catalogue.entry import Method, Settings
from mlcore.i18n import gettext_noop


class HeadSettings(Settings):
    penalty: float = Field(
        default=0,
        ge=0,
        le=100,
        description=gettext_noop(
            "How strongly the head's weights are held back; 0 chooses by cross-validation."
        ),
    )


METHODS = [
    Method(
        "standard",
        gettext_noop(
            "The best choice for most subjects: accurate from ten photos a label, and retrains in seconds."
        ),
        "mlcore.methods.heads",
        HeadSettings,
        whole_network=False,
    ),
    Method(
        "fast",
        gettext_noop("For small servers: several times quicker than standard, with a few more errors."),
        "mlcore.methods.heads",
        HeadSettings,
        whole_network=False,
    ),
]
