"""Recording and listing visits."""

from uuid import UUID, uuid4

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from mlcore.errors import Refusal
from webapp.accounts.access import UserRequest
from webapp.fields.filters import VisitFilter
from webapp.fields.forms import VisitForm, count_name
from webapp.fields.models import Field, Visit
from webapp.fields.visits import UsedId, correct_visit, countable_subjects, delete_visit, record_visit
from webapp.forms import submitted
from webapp.paging import page_of


def index(request: UserRequest) -> HttpResponse:
    visits = Visit.objects.visible_to(request.user).in_full()
    chosen = VisitFilter(request.GET, visits, request=request)
    page = page_of(request, chosen.qs if chosen.is_valid() else visits.none())
    return render(request, "fields/visits.html", {"page": page, "filter": chosen})


@never_cache
def new(request: UserRequest) -> HttpResponse:
    user = request.user
    subjects = {subject.slug: subject for subject in countable_subjects()}
    fields = Field.objects.visible_to(user).select_related("farm")
    asked = request.GET.get("field", "")
    field = (
        fields.filter(pk=int(asked)).first() if asked.isdecimal() and len(asked) < 19 else None
    ) or fields.first()
    if not subjects or field is None:
        return render(request, "fields/nothing_to_visit.html", {"has_fields": field is not None})
    last = user.visits.order_by("-created_at").values_list("subject__slug", flat=True).first()
    subject = subjects.get(request.GET.get("subject") or last or "") or next(iter(subjects.values()))
    initial = {"field": asked, "day": timezone.localdate(timezone=field.farm.zone)}
    form = VisitForm(submitted(request), initial=initial, user=user, subject=subject)
    if form.is_valid():
        try:
            visit, _created = record_visit(
                id=form.cleaned_data["id"], scout=user, subject=subject, **form.particulars()
            )
        except UsedId:
            # Someone went back to a saved form and changed it: a correction, or the next visit?
            form.data = {**request.POST.dict(), "id": uuid4()}
            form.add_error(
                None, _("This form was saved before, with other figures. Save again to add a visit.")
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The visit is saved."))
            return redirect(visit.field)
    context = {"form": form, "subject": subject, "subjects": subjects.values()}
    return render(request, "fields/visit_form.html", context)


def changeable_visit(request: UserRequest, pk: UUID) -> Visit:
    visit = get_object_or_404(Visit.objects.visible_to(request.user).in_full(), pk=pk)
    if not visit.may_be_changed_by(request.user):
        raise PermissionDenied
    return visit


def edit(request: UserRequest, pk: UUID) -> HttpResponse:
    visit = changeable_visit(request, pk)
    initial = {name: getattr(visit, name) for name in ("id", "field", "day", "inspected", "note")}
    initial |= {count_name(label): count for label, count in visit.affected().items()}
    form = VisitForm(submitted(request), initial=initial, user=request.user, subject=visit.subject)
    if form.is_valid():
        try:
            correct_visit(visit=visit, **form.particulars())
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The visit is saved."))
            return redirect(visit.field)
    return render(request, "fields/visit_form.html", {"form": form, "subject": visit.subject, "visit": visit})


@require_POST
def delete(request: UserRequest, pk: UUID) -> HttpResponse:
    visit = changeable_visit(request, pk)
    delete_visit(visit=visit, user=request.user)
    messages.success(request, _("The visit is deleted."))
    return redirect(visit.field)
