"""Catalogues are complete, current and compiled. See `python scripts/refresh_translations.py`."""

import gettext
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

from tests.fixtures.browser import program

ROOT = Path(__file__).parents[2]
CATALOGUES = sorted(ROOT.glob("webapp/locale/*/LC_MESSAGES/django.po"))
# Python's two kinds, those that scripts fill in, and markup.
PLACEHOLDER = re.compile(r"%%[a-z]*|%(?:\(\w+\))?[.\d]*[sdfgr]|\{.*?\}|<.*?>")

pytestmark = pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.parts[-3])


def translations(entry):
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def sources(path):
    return {(entry.msgctxt, entry.msgid, entry.msgid_plural) for entry in polib.pofile(path)}


def test_no_entry_is_untranslated_or_fuzzy(path):
    assert [entry.msgid for entry in polib.pofile(path) if not entry.translated()] == []


def test_placeholders_are_kept(path):
    for entry in polib.pofile(path).translated_entries():
        wanted = sorted(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))
        assert sorted(PLACEHOLDER.findall(translations(entry)[-1])) == wanted, entry.msgid


def test_the_compiled_file_matches(path):
    with path.with_suffix(".mo").open("rb") as file:
        assert gettext.GNUTranslations(file).gettext("Sign in") != "Sign in"
    compiled = {
        entry.msgid_with_context: translations(entry) for entry in polib.mofile(path.with_suffix(".mo"))
    }
    assert compiled == {entry.msgid_with_context: translations(entry) for entry in polib.pofile(path)}


def test_every_source_string_is_in_the_catalogue(path, tmp_path):
    program("xgettext")
    for folder in ("mlcore", "scripts", "templates", "webapp", "worker"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, tmp_path / "scripts" / "refresh_translations.py"], check=True)
    assert sources(tmp_path / path.relative_to(ROOT)) == sources(path)
