from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from mlcore.errors import Refusal
from webapp.accounts.access import UserRequest
from webapp.reviewing.comments import comment
from webapp.scouting.models import Observation


@require_POST
def post_comment(request: UserRequest, pk: UUID) -> HttpResponse:
    observation = get_object_or_404(Observation.objects.visible_to(request.user), pk=pk)
    error = ""
    try:
        comment(observation=observation, author=request.user, text=request.POST.get("text", ""))
    except Refusal as refusal:
        error = str(refusal)
    if request.htmx:
        thread = render(
            request, "reviewing/thread.html", {"observation": observation, "comment_error": error}
        )
        return thread if error else trigger_client_event(thread, "comment-saved")
    if error:
        messages.error(request, error)
    return redirect(observation)
