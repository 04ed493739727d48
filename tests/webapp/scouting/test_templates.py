"""What the import rules cannot see."""

import re
from pathlib import Path

from django.template.loader import get_template


def test_no_template_of_scouting_loads_includes_or_links_to_reviewing():
    folder = Path(get_template("scouting/observation.html").origin.name).parent
    uses = re.compile(r"{%[^%]*\breviewing\b")
    assert [file.name for file in folder.rglob("*.html") if uses.search(file.read_text("utf-8"))] == []
