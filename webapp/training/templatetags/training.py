from django import template

from webapp.training.standing import Standing

register = template.Library()
register.simple_tag(lambda subject: Standing(subject), name="training_standing")
