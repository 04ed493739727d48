"""What an admin does with a model."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mlcore.errors import Refusal
from mlcore.limits import MB
from webapp.accounts.access import UserRequest, admins_only
from webapp.subjects.models import Subject
from webapp.training import promotions, transfers
from webapp.training.files import ONNX_FILE
from webapp.training.studies import request_examination
from webapp.training.trials import request_trial
from webapp.training.views.models import find_model


@contextmanager
def showing_refusal(request: UserRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        messages.error(request, str(error))


@admins_only
@require_POST
def promote(request: UserRequest, pk: int) -> HttpResponse:
    model = find_model(pk)
    with showing_refusal(request):
        promotions.promote(model=model, user=request.user)
        messages.success(request, _("Model %s is live.") % model)
    return redirect(model)


@admins_only
@require_POST
def roll_back(request: UserRequest, pk: int) -> HttpResponse:
    model = find_model(pk)
    with showing_refusal(request):
        messages.success(
            request, _("Model %s is live again.") % promotions.roll_back(model=model, user=request.user)
        )
    return redirect("training:models", model.subject.slug)


@admins_only
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    model = find_model(pk)
    with showing_refusal(request):
        promotions.delete_model(model=model, user=request.user)
        messages.success(request, _("Model %s has been deleted.") % model)
        return redirect("training:models", model.subject.slug)
    return redirect(model)


@admins_only
@require_POST
def compare_with_live(request: UserRequest, pk: int) -> HttpResponse:
    request_trial(model=(model := find_model(pk)), user=request.user)
    return redirect(model)


@admins_only
@require_POST
def examine(request: UserRequest, pk: int) -> HttpResponse:
    request_examination(model=(model := find_model(pk)), user=request.user)
    return redirect(model)


@admins_only
def download(request: UserRequest, pk: int) -> HttpResponseBase:
    model = find_model(pk)
    with showing_refusal(request):
        return transfers.model_response(model=model, user=request.user)
    return redirect(model)


@admins_only
def onnx(request: UserRequest, pk: int) -> HttpResponseBase:
    model = find_model(pk)
    if request.method == "POST":
        transfers.request_onnx(model=model, user=request.user)
        return redirect(model)
    if not model.files.has(ONNX_FILE):
        raise Http404
    return transfers.onnx_response(model=model, user=request.user)


@admins_only
def upload(request: UserRequest, slug: str) -> HttpResponse:
    subject = get_object_or_404(Subject, slug=slug)
    if request.method == "POST":
        with showing_refusal(request):
            transfers.upload_model(subject=subject, files=request.FILES.getlist("files"), user=request.user)
            return redirect("training:models", slug)
    return render(
        request, "training/upload.html", {"subject": subject, "limit": transfers.MAX_MODEL_BYTES // MB}
    )
