from django import template

from webapp.reviewing.decisions import state_of
from webapp.reviewing.history import history

register = template.Library()
register.filter(history)
register.filter(state_of)
