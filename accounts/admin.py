from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from accounts.models import ApiKey, Player, User
from dominoes_base.admin import ReadOnly


@admin.register(User)
class AccountAdmin(UserAdmin[User]):
    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["username"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # Games point at its players. Clearing "active" closes an account.


@admin.register(Player)
class PlayerAdmin(ReadOnly, admin.ModelAdmin[Player]):
    list_display = ["name", "kind", "owner", "capacity", "version", "banned", "retired"]
    list_filter = ["kind", "banned", "retired"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    ordering = ["name_key"]


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin[ApiKey]):
    list_display = fields = readonly_fields = ("public_id", "player", "created_at")
    search_fields = ["public_id", "player__name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
