from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import ApiToken, Farm, Invitation, Role, User


class JoinForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "first_name", "email"]
        labels = {"first_name": _("Your name")}
        help_texts = {"username": "", "email": _("Optional. For notices and for resetting your password.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["password2"].help_text = ""


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["first_name", "email", "language"]
        labels = {"first_name": _("Your name")}


class FarmsField(forms.ModelMultipleChoiceField):
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # SQLite's answer to a list that holds too large an id.
            raise forms.ValidationError(self.error_messages["invalid_list"], "invalid_list") from None


class AccessForm(forms.ModelForm):
    """A role and the farms that go with it."""

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        limited = data.get("role") == Role.SCOUT or (
            data.get("role") == Role.AGRONOMIST and not data.get("all_farms")
        )
        if limited and data.get("is_active", True) and not data.get("farms"):
            self.add_error("farms", _("Choose at least one farm. If there is none yet, add one first."))
        super().clean()
        return data


class InvitationForm(AccessForm):
    class Meta:
        model = Invitation
        fields = ["name", "role", "farms", "all_farms"]
        widgets = {"farms": forms.CheckboxSelectMultiple}
        field_classes = {"farms": FarmsField}


class PersonForm(AccessForm):
    class Meta:
        model = User
        fields = ["first_name", "email", "role", "farms", "all_farms", "is_active"]
        widgets = {"farms": forms.CheckboxSelectMultiple}
        field_classes = {"farms": FarmsField}
        labels = {"first_name": _("Name")}
        help_texts = {"is_active": _("Untick to end their sign-ins and tokens. Their observations stay.")}


class FarmForm(forms.ModelForm):
    class Meta:
        model = Farm
        fields = ["name", "time_zone"]


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]
        labels = {"name": _("What is the new token for?")}
