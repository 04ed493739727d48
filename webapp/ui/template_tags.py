"""Template tags and filters that every page may use."""

from typing import Any

from django import forms, template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1 as a percentage. Only the whole rounds to 100%."""
    if share is None or isinstance(share, str):
        return "–"
    if share < 1:
        share = min(share, 1 - 0.01 / 10**decimals)
    return f"{share:.{decimals}%}"


@register.filter
def translated(text: str) -> str:
    """For mlcore's constants. The translate tag would miss those that hold a percent sign."""
    return _(text)


@register.filter
def duration(seconds: float) -> str:
    """A rough length of time, in its most telling unit."""
    if seconds < 90:
        return _("%d s") % max(1, round(seconds))
    if seconds < 90 * 60:
        return _("%d min") % round(seconds / 60)
    return _("%.1f h") % (seconds / 3600)


@register.filter
def choices_made(form: forms.Form) -> list[tuple[object, object]]:
    """The label and value, in words, of each field of a valid form that is not empty."""
    made: list[tuple[object, object]] = []
    for field in form if form.is_valid() else ():
        if (value := form.cleaned_data.get(field.name)) not in (None, ""):
            selected = [option.choice_label for option in field if option.data.get("selected")]
            made.append((field.label, selected[0] if selected else value))
    return made


def _is_current(context: template.Context, views: str) -> bool:
    """Whether this page is one of the space-separated view names, or in one of those namespaces."""
    match = context["request"].resolver_match
    return match is not None and not {match.view_name, match.namespace}.isdisjoint(views.split())


@register.inclusion_tag("parts/section_link.html", takes_context=True)
def section_link(context: template.Context, view: str, icon: str, text: str, covers: str) -> dict[str, Any]:
    return {"view": view, "icon": icon, "text": text, "current": _is_current(context, covers)}


@register.simple_tag(takes_context=True)
def tab(context: template.Context, text: str, view: str, *args: object, also: str = "") -> str:
    """A link in `<nav class="tabs">`, marked on its own page and on the views named in `also`."""
    current = mark_safe(' aria-current="page"') if _is_current(context, f"{view} {also}") else ""
    return format_html('<a href="{}"{}>{}</a>', reverse(view, args=args), current, text)


@register.simple_block_tag
def empty_state(content: str, icon: str, heading: str) -> str:
    """In the place of an empty list: a heroicon, a heading, and what to do next."""
    return render_to_string("parts/empty_state.html", {"content": content, "icon": icon, "heading": heading})
