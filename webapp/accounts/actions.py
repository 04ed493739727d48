"""What the audit log calls each action. The keys are stored, so they never change."""

from django.utils.translation import gettext_lazy as _

ACTIONS = {
    "role": _("Set a role"),
    "invitation": _("Invited someone"),
    "password link": _("Made a password link"),
    "sign out": _("Signed someone out"),
    "token": _("Made a token"),
    "revoke token": _("Revoked a token"),
    "backup": _("Made a backup"),
    "backup plan": _("Changed the backup schedule"),
    "export": _("Exported a report"),
    "export farm": _("Exported a farm"),
    "exported dataset": _("Exported a dataset"),
    "exported model": _("Exported a model"),
    "uploaded model": _("Uploaded a model"),
    "promoted model": _("Made a model live"),
    "rolled back model": _("Rolled back a model"),
    "merged labels": _("Merged labels"),
    "delete farm": _("Deleted a farm"),
    "delete field": _("Deleted a field"),
    "delete visit": _("Deleted a visit"),
    "delete observation": _("Deleted an observation"),
    "delete photo": _("Deleted an observation’s photo"),
    "deleted photos": _("Deleted photos of a dataset"),
    "deleted label": _("Deleted a label"),
    "deleted subject": _("Deleted a subject"),
    "deleted model": _("Deleted a model"),
    "deleted study": _("Deleted a study"),
    "demo started": _("Began the demo"),
    "demo filled": _("Filled the demo"),
}
