"""Messages that a library shows and does not translate. Named here, they join our catalogue, which wins."""

from django.utils.translation import gettext_noop, ngettext_lazy

ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)
gettext_noop("%(model)s instance with %(field)s %(value)r is not a valid choice.")
gettext_noop("A valid biginteger is required.")
gettext_noop("Integer value too large to convert to float")
gettext_noop("Range query expects two values.")
gettext_noop("Select a lookup.")
