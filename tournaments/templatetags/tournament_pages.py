from django import template
from django.template import RequestContext

from tournaments import wording

register = template.Library()
register.filter("match_points", wording.points)
register.filter(wording.score_line)


@register.simple_tag(takes_context=True)
def page_link(context: RequestContext, name: str, number: int) -> str:
    """The address at which one list, whose element has this id, is on another page and the rest stay put."""
    asked = context.request.GET.copy()
    asked[name] = str(number)
    asked.pop("match", None)
    return f"?{asked.urlencode()}#{name}"
