"""Ladders, entries and standings."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView, ListAPIView
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from dominoes_service.api.auth import Reading, caller, staff_with
from dominoes_service.api.ladders import serializers
from dominoes_service.api.paging import Paging
from dominoes_service.api.validation import read_body, read_query
from ladders import actions, queries
from ladders.models import Ladder, Rating


@extend_schema(summary="List the ladders", parameters=[serializers.LadderFilter], methods=["GET"])
class Ladders(ListAPIView[Ladder]):
    permission_classes = [Reading | staff_with("ladders.add_ladder")]
    serializer_class = serializers.Ladder

    def get_queryset(self) -> QuerySet[Ladder]:
        return queries.list_ladders(**read_query(serializers.LadderFilter, self.request))

    @extend_schema(
        summary="Make a ladder (admin)", request=serializers.LadderToMake, responses={201: serializers.Ladder}
    )
    def post(self, request: Request) -> Response:
        ladder = actions.create_ladder(**read_body(serializers.LadderToMake, request))
        return Response(serializers.Ladder(ladder).data, status=201)


class OneLadder(APIView):
    permission_classes = [Reading | staff_with("ladders.change_ladder")]

    @extend_schema(summary="A ladder", responses=serializers.Ladder)
    def get(self, request: Request, slug: str) -> Response:
        return Response(serializers.Ladder(queries.get_ladder(slug)).data)

    @extend_schema(
        summary="Pause, reopen or retire a ladder, or change its clock (admin)",
        request=serializers.LadderChange,
        responses=serializers.Ladder,
    )
    def patch(self, request: Request, slug: str) -> Response:
        ladder = actions.update_ladder(
            queries.get_ladder(slug), **read_body(serializers.LadderChange, request)
        )
        return Response(serializers.Ladder(ladder).data)


class OwnEntry(APIView):
    @extend_schema(summary="The caller's entry, and why it is paused", responses=serializers.LadderEntry)
    def get(self, request: Request, slug: str) -> Response:
        return Response(
            serializers.LadderEntry(queries.get_entry(queries.get_ladder(slug), caller(request))).data
        )

    @extend_schema(
        summary="Enter a ladder, or come back from a pause",
        request=None,
        responses={201: serializers.LadderEntry, 200: serializers.LadderEntry},
    )
    def post(self, request: Request, slug: str) -> Response:
        ladder, player = queries.get_ladder(slug), caller(request)
        status = 201 if actions.enter(ladder, player) else 200
        return Response(serializers.LadderEntry(queries.get_entry(ladder, player)).data, status=status)

    @extend_schema(summary="Leave a ladder", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        actions.leave(queries.get_ladder(slug), caller(request))
        return Response(status=204)


class Standings(GenericAPIView[Rating]):
    permission_classes = [AllowAny]
    queryset = Rating.objects.none()

    @extend_schema(
        summary="A ladder's standings, best first", responses=serializers.LadderStanding(many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        ladder, paging = queries.get_ladder(slug), Paging()
        page = queries.ranked(ladder, paging.paginate_queryset(queries.standings(ladder), request))
        return paging.get_paginated_response(serializers.LadderStanding(page, many=True).data)
