"""Long lists, a page at a time; `parts/pager.html` draws the links."""

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: QuerySet | list, size: int = 48) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
