"""The settings are an ordinary admin form. Everything else is done from the director's desk."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html

from accounts.models import User
from dominoes_base.refusals import Refusal
from tournaments import actions, queries
from tournaments.admin import desk
from tournaments.admin.settings_form import SettingsForm, shows_every_setting
from tournaments.models import Tournament


@admin.register(Tournament)
class TournamentAdmin(admin.ModelAdmin[Tournament]):
    form = SettingsForm
    list_display = ["title", "slug", "format", "variant", "status", "entrant_count", "current_round"]
    list_display_links = None
    list_filter = ["status", "format"]
    search_fields = ["slug", "name"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tournament]:
        tournaments, user = queries.all_tournaments(), request.user
        assert isinstance(user, User)
        if user.is_superuser:
            return tournaments
        return tournaments.filter(Q(group=None) | Q(group__in=user.organised_groups.all()))

    @admin.display(ordering="name", description="name")
    def title(self, tournament: Tournament) -> str:
        return format_html('<a href="{}">{}</a>', desk.desk_url(tournament), tournament.name)

    @admin.display(description="entrants")
    def entrant_count(self, tournament: Any) -> int:
        return int(tournament.entrant_count)

    def get_fieldsets(self, request: HttpRequest, obj: Tournament | None = None) -> Any:
        if not shows_every_setting(obj, request.POST):
            return [(None, {"fields": actions.SETTINGS_AFTER_START})]
        return [
            (None, {"fields": ["name", "slug", "format", "rounds", "games_per_match"]}),
            ("Times", {"fields": ["entries_close_at", "starts_at"]}),
            ("Games", {"fields": ["variant", "table_size", "options", ("turn", "bank", "strikes")]}),
            ("Entrants", {"fields": ["registration", "max_entrants", "max_per_owner", "seeding", "ladder"]}),
            ("Absence", {"fields": ["room_wait", "no_show_limit"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Tournament | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_module_permission(self, request: HttpRequest) -> bool:
        return isinstance(request.user, User) and queries.may_direct(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Tournament | None = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Tournament | None = None) -> bool:
        return self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Tournament | None = None) -> bool:
        return self.has_module_permission(request) and not (obj and obj.started_at)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:  # It changed after the form was checked.
            messages.error(request, refusal.detail)
            return redirect(request.path)

    def save_model(self, request: HttpRequest, obj: Tournament, form: SettingsForm, change: bool) -> None:
        if change:
            actions.edit_tournament(desk.director(request), obj.slug, **form.settings)
        else:
            obj.pk = actions.create_tournament(desk.director(request), obj.slug, **form.settings).pk

    def delete_model(self, request: HttpRequest, obj: Tournament) -> None:
        actions.delete_tournament(desk.director(request), obj.slug)

    def response_post_save_add(self, request: HttpRequest, obj: Tournament) -> Any:
        return redirect(desk.desk_url(obj))

    def response_post_save_change(self, request: HttpRequest, obj: Tournament) -> Any:
        return redirect(desk.desk_url(obj))

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("<int:pk>/desk/", guard(desk.overview), name="tournament-desk"),
            path("<int:pk>/desk/preview/", guard(desk.preview), name="tournament-preview"),
            path("<int:pk>/desk/export/<str:name>", guard(desk.export), name="tournament-export"),
            path("<int:pk>/desk/<slug:name>/", guard(desk.act), name="tournament-act"),
            *super().get_urls(),
        ]
