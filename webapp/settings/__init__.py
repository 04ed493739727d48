"""Django's settings. Those that an admin may change come from the environment: see docs/settings.md."""

from webapp.settings.project import *  # noqa: F403
from webapp.settings.services import *  # noqa: F403
from webapp.settings.site import *  # noqa: F403
