from datetime import UTC, datetime

from django import template
from django.utils import dateformat
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def local_time(moment: datetime) -> str:
    """Written in UTC, and then by times.js in the reader's own time zone."""
    moment = moment.astimezone(UTC)
    stamp, words = moment.isoformat(timespec="seconds"), dateformat.format(moment, "D j M Y, H:i e")
    return format_html('<time datetime="{}" data-local>{}</time>', stamp, words)
