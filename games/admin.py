"""Read-only, and built from lists of public fields, which leave out the seed, position and drawn tiles."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from dominoes_base.admin import ListedFiltersOnly, ReadOnly
from games.models import Game, Seat

MOVES_SHOWN = 200


class SeatInline(ReadOnly, admin.TabularInline[Seat, Game]):
    model = Seat
    fields = [
        "number",
        "side",
        "name",
        "version",
        "taken",
        "bank",
        "strikes",
        "forfeit_cause",
        "score",
        "rank",
    ]
    ordering = ["number"]


@admin.register(Game)
class GameAdmin(ReadOnly, ListedFiltersOnly, admin.ModelAdmin[Game]):
    list_display = ["public_id", "variant", "status", "players", "turn", "organiser", "created_at"]
    list_filter = ["status", "variant"]
    search_fields = ["=public_id", "=seats__name"]
    sortable_by = ["created_at"]
    show_full_result_count = False
    inlines = [SeatInline]
    fields = [
        "public_id",
        ("variant", "options"),
        ("status", "turn", "to_move"),
        ("turn_seconds", "bank_seconds", "strike_limit", "auto"),
        ("creator", "organiser", "unrated_reason"),
        ("created_at", "started_at", "finished_at"),
        "commitment",
        "result",
        "finished_hands",
        "latest_moves",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Game]:
        return super().get_queryset(request).prefetch_related("seats")

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["-id"]

    def players(self, game: Game) -> str:
        seats = sorted(game.seats.all(), key=lambda seat: seat.number)
        return ", ".join(seat.name or "(open)" for seat in seats)

    def finished_hands(self, game: Game) -> str:
        hands = game.hands.order_by("number").values_list("number", "result")
        return format_html_join("", "<div>{}: {}</div>", hands)

    def latest_moves(self, game: Game) -> str:
        moves = game.moves.order_by("-turn").values_list("turn", "seat", "move", "by")[:MOVES_SHOWN]
        return format_html_join("", "<div>{}: seat {}, {} ({})</div>", moves)
