import copy
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.admin import PlayerAdmin
from accounts.models import Player
from dominoes_base.admin import ListedFiltersOnly, ReadOnly
from dominoes_base.refusals import Refusal
from dominoes_kit import engine
from games.admin import FindsGames
from games.clocks import BANK_RANGE, BOT_CLOCK, STRIKES_RANGE, TURN_RANGE
from ladders import actions, queries
from ladders.actions.ladders import apply_settings, draft_ladder
from ladders.models import MAX_VOID_REASON_LENGTH, Entry, Ladder, LadderGame, OwnerPair, Rating

_RULES = ["slug", "variant", "table_size", "options"]
_SETTINGS = ["name", "max_per_owner", "closes_at"]


def _within(limits: tuple[float, float], initial: float) -> dict[str, Any]:
    return {"min_value": limits[0], "max_value": limits[1], "initial": initial}


class LadderForm(forms.ModelForm[Ladder]):
    turn_seconds = forms.FloatField(**_within(TURN_RANGE, BOT_CLOCK.turn), help_text="For each move.")
    bank_seconds = forms.FloatField(
        **_within(BANK_RANGE, BOT_CLOCK.bank), help_text="More, for a whole game."
    )
    strike_limit = forms.IntegerField(**_within(STRIKES_RANGE, BOT_CLOCK.strikes))

    class Meta:
        model = Ladder
        fields = [*_RULES, "turn_seconds", "bank_seconds", "strike_limit", "status", *_SETTINGS]
        help_texts = {"closes_at": "In UTC. It then starts no more games, and its standings become final."}

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if not self.errors:
            clock = {
                "turn": data["turn_seconds"],
                "bank": data["bank_seconds"],
                "strikes": data["strike_limit"],
            }
            edited = {name: data[name] for name in ("status", *_SETTINGS) if name in self.changed_data}
            self.settings: dict[str, Any] = edited | {"clock": clock}
            try:
                apply_settings(copy.copy(self.instance), **self.settings)
            except Refusal as refusal:
                raise forms.ValidationError(refusal.detail) from None
        return data


class NewLadderForm(LadderForm):
    variant = forms.ChoiceField(choices=[(name, name) for name in engine.VARIANTS])
    table_size = forms.IntegerField(required=False, help_text="Empty: the variant's smallest.")
    options = forms.JSONField(required=False, help_text='Those to change, such as {"target": 61}.')

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                draft = draft_ladder(*(data[field] for field in _RULES))
            except Refusal as refusal:
                raise forms.ValidationError(refusal.detail) from None
            data.update({field: getattr(draft, field) for field in _RULES})
        super().clean()
        return data


@admin.register(Ladder)
class LadderAdmin(admin.ModelAdmin[Ladder]):
    form = LadderForm
    list_display = [
        "slug",
        "group",
        "variant",
        "table_size",
        "turn_seconds",
        "bank_seconds",
        "strike_limit",
        "status",
    ]
    list_select_related = ["group"]
    list_filter = ["status"]
    search_fields = ["slug"]
    ordering = ["pk"]

    def get_form(
        self, request: HttpRequest, obj: Ladder | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return super().get_form(
            request, obj, change, **{**kwargs, "form": LadderForm if obj else NewLadderForm}
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Ladder | None = None) -> list[str]:
        return _RULES if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Ladder | None = None) -> bool:
        return False  # Its games point at it. Retire it instead.

    def save_model(self, request: HttpRequest, obj: Ladder, form: LadderForm, change: bool) -> None:
        if change:
            actions.update_ladder(obj, **form.settings)
        else:
            rules = (obj.slug, obj.variant, obj.table_size, obj.options)
            obj.pk = actions.create_ladder(*rules, **form.settings).pk


@admin.register(Entry)
class EntryAdmin(ReadOnly, admin.ModelAdmin[Entry]):
    list_display = fields = ("player", "ladder", "entered_at", "forfeits_in_a_row", "paused_reason")
    list_filter = ["ladder", ("paused_reason", admin.EmptyFieldListFilter)]
    search_fields = ["player__name"]


class VoidForm(ActionForm):
    reason = forms.CharField(required=False, max_length=MAX_VOID_REASON_LENGTH, label="Reason to void")


@admin.register(LadderGame)
class LadderGameAdmin(FindsGames, ReadOnly, ListedFiltersOnly, admin.ModelAdmin[LadderGame]):
    list_display = fields = ("game", "ladder", "counted", "settled_at", "void_reason")
    list_filter = ["ladder", "counted"]
    show_full_result_count = False
    action_form = VoidForm
    actions = ["void", "restore"]

    def has_void_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ladders.change_laddergame")

    @admin.action(description="Void the selected games", permissions=["void"])
    def void(self, request: HttpRequest, rows: QuerySet[LadderGame]) -> None:
        try:
            for row in rows:
                actions.void_game(row.game, request.POST.get("reason", ""))
        except Refusal as refusal:
            self.message_user(request, refusal.detail, messages.ERROR)
        else:
            self.message_user(request, f"Voided {len(rows)} of the games.")

    @admin.action(description="Count the selected games again", permissions=["void"])
    def restore(self, request: HttpRequest, rows: QuerySet[LadderGame]) -> None:
        try:
            for row in rows:
                actions.restore_game(row.game)
        except Refusal as refusal:
            self.message_user(request, refusal.detail, messages.ERROR)
        else:
            self.message_user(request, f"Restored {len(rows)} of the games.")


@admin.register(Rating)
class RatingAdmin(ReadOnly, admin.ModelAdmin[Rating]):
    list_display = fields = ("player", "version", "ladder", "rating", "low", "high", "games", "banned")
    list_filter = ["ladder", "banned"]
    search_fields = ["player__name"]
    ordering = ["ladder", "-low"]


admin.site.unregister(Player)


@admin.register(Player)
class BanningPlayerAdmin(PlayerAdmin):
    actions = ["ban", "unban"]

    def has_ban_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("accounts.change_player")

    @admin.action(description="Ban the selected players", permissions=["ban"])
    def ban(self, request: HttpRequest, players: QuerySet[Player]) -> None:
        self._set_banned(request, players, True)

    @admin.action(description="Lift the selected players' bans", permissions=["ban"])
    def unban(self, request: HttpRequest, players: QuerySet[Player]) -> None:
        self._set_banned(request, players, False)

    def _set_banned(self, request: HttpRequest, players: QuerySet[Player], banned: bool) -> None:
        for player in players:
            try:
                actions.ban(player, banned, by=request.user.pk)
            except Refusal as refusal:
                self.message_user(request, refusal.detail, messages.ERROR)
            else:
                note = " Its owner's ban still holds it." if player.banned != banned else ""
                self.message_user(request, f"{'Banned' if banned else 'Lifted the ban on'} {player}.{note}")


@admin.register(OwnerPair)
class OwnerPairAdmin(ReadOnly, admin.ModelAdmin[OwnerPair]):
    list_display = fields = ("owner", "rival", "ladder", "games", "losses", "forfeits", "forfeit_rate")
    list_filter = ["ladder"]
    search_fields = ["owner__username", "rival__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[OwnerPair]:
        return queries.owner_pairs()

    @admin.display(ordering="forfeit_rate")
    def forfeit_rate(self, pair: Any) -> str:
        return f"{pair.forfeit_rate:.0%}"
