from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dominoes_service.web import kit_wheel


@require_safe
@never_cache
def wheel(request: HttpRequest, file_name: str) -> HttpResponse:
    if file_name != kit_wheel.file_name():
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(kit_wheel.contents(), content_type="application/zip", headers=headers)
