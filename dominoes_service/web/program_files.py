"""Hosted programs, as files to save."""

import zipfile
from collections.abc import Iterable
from pathlib import PurePath
from tempfile import TemporaryFile

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from hosting.models import Program
from hosting.queries import content_of


def download(program: Program) -> HttpResponse:
    """Whatever its bytes are, a browser neither shows nor runs them."""
    version = slugify(program.version.replace(".", "-")) or program.sha256[:8]
    name = f"{program.bot.name}-{version}{PurePath(program.file_name).suffix}"
    disposition = content_disposition_header(True, name)
    return HttpResponse(
        content_of(program), "application/octet-stream", headers={"Content-Disposition": disposition}
    )


def archive(name: str, programs: Iterable[tuple[str, Program]]) -> FileResponse:
    """Each comes with its owner's name. It is built on disk, since each may have many megabytes."""
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as zipped:
        for owner, program in programs:
            zipped.writestr(f"{owner}/{program.bot.name}/{program.file_name}", content_of(program))
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=name)
    response.block_size = 1024 * 1024
    return response
