"""Ladders, entries and standings."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView, ListAPIView
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from dominoes_service.api.auth import Reading, caller, staff_with
from dominoes_service.api.ladders import shapes
from dominoes_service.api.paging import Paging
from dominoes_service.api.reading import read_body, read_query
from ladders import actions, queries
from ladders.models import Ladder, Rating


@extend_schema(summary="List the ladders", parameters=[shapes.LadderFilter], methods=["GET"])
class Ladders(ListAPIView[Ladder]):
    permission_classes = [Reading | staff_with("ladders.add_ladder")]
    serializer_class = shapes.Ladder

    def get_queryset(self) -> QuerySet[Ladder]:
        return queries.list_ladders(**read_query(shapes.LadderFilter, self.request))

    @extend_schema(
        summary="Make a ladder (admin)", request=shapes.LadderToMake, responses={201: shapes.Ladder}
    )
    def post(self, request: Request) -> Response:
        ladder = actions.create_ladder(**read_body(shapes.LadderToMake, request))
        return Response(shapes.Ladder(ladder).data, status=201)


class OneLadder(APIView):
    permission_classes = [Reading | staff_with("ladders.change_ladder")]

    @extend_schema(summary="A ladder", responses=shapes.Ladder)
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.Ladder(queries.get_ladder(slug)).data)

    @extend_schema(
        summary="Pause, reopen or retire a ladder, or change its clock (admin)",
        request=shapes.LadderChange,
        responses=shapes.Ladder,
    )
    def patch(self, request: Request, slug: str) -> Response:
        ladder = actions.update_ladder(queries.get_ladder(slug), **read_body(shapes.LadderChange, request))
        return Response(shapes.Ladder(ladder).data)


class OwnEntry(APIView):
    @extend_schema(summary="The caller's entry, and why it is paused", responses=shapes.LadderEntry)
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.LadderEntry(queries.get_entry(queries.get_ladder(slug), caller(request))).data)

    @extend_schema(
        summary="Enter a ladder, or come back from a pause",
        request=None,
        responses={201: shapes.LadderEntry, 200: shapes.LadderEntry},
    )
    def post(self, request: Request, slug: str) -> Response:
        ladder, player = queries.get_ladder(slug), caller(request)
        status = 201 if actions.enter(ladder, player) else 200
        return Response(shapes.LadderEntry(queries.get_entry(ladder, player)).data, status=status)

    @extend_schema(summary="Leave a ladder", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        actions.leave(queries.get_ladder(slug), caller(request))
        return Response(status=204)


class Standings(GenericAPIView[Rating]):
    permission_classes = [AllowAny]
    queryset = Rating.objects.none()

    @extend_schema(summary="A ladder's standings, best first", responses=shapes.LadderStanding(many=True))
    def get(self, request: Request, slug: str) -> Response:
        ladder, paging = queries.get_ladder(slug), Paging()
        page = queries.ranked(ladder, paging.paginate_queryset(queries.standings(ladder), request))
        return paging.get_paginated_response(shapes.LadderStanding(page, many=True).data)
