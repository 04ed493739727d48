"""What the endpoints that start training have in common."""

from dataclasses import replace
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from mlcore.catalogue import METHODS
from mlcore.training.recipe import Recipe
from webapp.subjects.models import Subject
from webapp.training.recipes import MAX_SEED, quick_recipe


def _settings_schema(name: str) -> dict[str, Any]:
    """Exclusive bounds are given in words, since each version of OpenAPI spells them differently."""
    properties = METHODS[name].describe()["settings"]
    for schema in properties.values():
        for bound, side in (("exclusiveMinimum", "Above"), ("exclusiveMaximum", "Below")):
            if bound in schema:
                schema["description"] += f" {side} {schema.pop(bound)}."
    return {"title": name, "type": "object", "properties": properties, "additionalProperties": False}


@extend_schema_field({"anyOf": [_settings_schema(name) for name in METHODS]})
class SettingsField(serializers.DictField):
    pass


class RecipeSerializer(serializers.Serializer):
    method = serializers.ChoiceField(
        list(METHODS),
        required=False,
        help_text="By default the live model's if that is a head, else standard.",
    )
    preset = serializers.CharField(required=False, max_length=40, help_text="tuned (the default) or paper.")
    settings = SettingsField(required=False, help_text="Changes to the preset.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=MAX_SEED)


def recipe_from(given: dict[str, Any], subject: Subject) -> Recipe:
    """From the values of a `RecipeSerializer`."""
    start = Recipe(given["method"]) if "method" in given else quick_recipe(subject)
    return replace(
        start,
        preset=given.get("preset", start.preset),
        settings=start.settings | given.get("settings", {}),
        seed=given.get("seed", start.seed),
    )


class BySubject(django_filters.FilterSet):
    subject = django_filters.CharFilter("subject__slug", label="The subject's slug.")


class SubjectField(serializers.SlugRelatedField):
    def __init__(self, **options: Any) -> None:
        super().__init__("slug", queryset=Subject.objects.all(), **options)

    def to_internal_value(self, data: Any) -> Subject:
        # PostgreSQL refuses to look for text with a NUL in it.
        return super().to_internal_value(serializers.SlugField().run_validation(data))
