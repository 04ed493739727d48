from django import template

from webapp.accounts.models import User
from webapp.notices.models import Notice

register = template.Library()


@register.filter
def unread_notices(user: User) -> int:
    return Notice.objects.visible_to(user).unread().count()
