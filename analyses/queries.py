import orjson
from django.db.models import Q, QuerySet

from analyses.models import Analysis
from dominoes_kit.documents import Document
from games import service_clock
from games.models import Game


def find_analysis(game: Game) -> Analysis | None:
    return Analysis.objects.filter(game=game).first() if game.is_over else None


def document_of(analysis: Analysis) -> Document:
    """Of one that is ready. There is only one format so far."""
    document: Document = orjson.loads(analysis.document)
    return document


def queued() -> QuerySet[Analysis]:
    return Analysis.objects.filter(status=Analysis.Status.QUEUED)


def awaiting_a_worker() -> QuerySet[Analysis]:
    """The next one first."""
    return queued().filter(Q(leased_until=None) | Q(leased_until__lte=service_clock.now())).order_by("place")
