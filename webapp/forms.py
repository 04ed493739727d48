"""What all forms share."""

from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class Renderer(TemplatesSetting):
    """Draws `{{ form }}` and `{{ field.as_field_group }}`."""

    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


def submitted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to: none unless it was posted."""
    return request.POST if request.method == "POST" else None
