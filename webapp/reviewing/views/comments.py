from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from mlcore.errors import Refusal
from webapp.accounts.access import UserRequest
from webapp.reviewing.conversation import comment
from webapp.scouting.models import Observation


@require_POST
def post_comment(request: UserRequest, pk: UUID) -> HttpResponse:
    observation = get_object_or_404(Observation.objects.visible_to(request.user), pk=pk)
    text, context = request.POST.get("text", ""), {}
    try:
        comment(observation=observation, author=request.user, text=text)
    except Refusal as refusal:
        context = {"comment_error": str(refusal), "comment_draft": text}
    if request.htmx:
        return render(request, "reviewing/thread.html", {"observation": observation, **context})
    if context:
        messages.error(request, context["comment_error"])
    return redirect(observation)
