from django import template
from django.db.models import QuerySet

from webapp.accounts.models import User
from webapp.alerts.models import Alert

register = template.Library()


@register.filter
def recent_alerts(user: User) -> QuerySet[Alert]:
    return Alert.objects.visible_to(user).standing()[:5]
