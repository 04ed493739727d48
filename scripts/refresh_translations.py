"""Brings every catalogue up to date with the source, then compiles it. Needs GNU gettext."""

import os
import subprocess
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

ROOT = Path(__file__).resolve().parent.parent
LOCALE = ROOT / "webapp" / "locale"
TRANSLATED = {"mlcore", "templates", "webapp", "worker"}


def main() -> None:
    os.chdir(ROOT)
    settings.configure(LOCALE_PATHS=[LOCALE])
    django.setup()
    others = [path.name for path in ROOT.iterdir() if path.is_dir() and path.name not in TRANSLATED]
    call_command(
        "makemessages", all=True, ignore_patterns=others, add_location="file", no_wrap=True, no_obsolete=True
    )
    for catalogue in LOCALE.glob("*/LC_MESSAGES/django.po"):
        compiled = catalogue.with_suffix(".mo")
        subprocess.run(["msgfmt", "--check-format", "--statistics", "-o", compiled, catalogue], check=True)


if __name__ == "__main__":
    main()
