from django.urls import URLPattern, re_path

from dominoes_service.web.views import (
    account,
    analysis,
    comparisons,
    directing,
    due,
    editor,
    game,
    games,
    home,
    kit,
    ladder_settings,
    ladders,
    players,
    rules,
    searches,
    signing_in,
    tournaments,
)
from dominoes_service.web.views.errors import AnyView, with_error_pages
from dominoes_service.web.views.groups import joining, members, organising
from dominoes_service.web.views.groups import pages as groups
from dominoes_service.web.views.groups import programs as group_programs
from tournaments.desk import views as desk

GAME = "games/(?P<game_id>[A-Za-z0-9]+)"
NAME = "(?P<name>[A-Za-z0-9_-]+)"
NUMBER = "(?P<number>[0-9]+)"
SLUG = "(?P<slug>[A-Za-z0-9_-]+)"
DESK = f"tournaments/{SLUG}/desk"


def _page(pattern: str, view: AnyView, name: str) -> URLPattern:
    return re_path(f"^{pattern}/?$" if pattern else "^$", with_error_pages(view), name=name)


app_name = "web"

urlpatterns = [
    _page("", home.page, "home"),
    _page(r"favicon\.ico", home.icon, "icon"),
    _page("due", due.fragment, "due"),
    _page("kit/(?P<file_name>[^/]+)", kit.wheel, "kit"),
    _page("play", games.lobby, "play"),
    _page(f"play/{NAME}", games.new_game, "new-game"),
    _page(f"watch/{NAME}", games.exhibition, "exhibition"),
    _page("games", games.listing, "games"),
    _page(GAME, game.page, "game"),
    _page(f"{GAME}/frame", game.fragment, "frame"),
    _page(f"{GAME}/analyse", analysis.ask, "analyse"),
    _page(f"{GAME}/(?P<action>join|leave|decline|call-off|resign)", game.act, "game-act"),
    _page("ladders", ladders.listing, "ladders"),
    _page(f"ladders/{SLUG}", ladders.page, "ladder"),
    _page(f"groups/{SLUG}/new-ladder", ladder_settings.new, "new-ladder"),
    _page(f"ladders/{SLUG}/edit", ladder_settings.edit, "edit-ladder"),
    _page(f"ladders/{SLUG}/close", ladder_settings.close, "close-ladder"),
    _page(f"ladders/{SLUG}/next-season", ladder_settings.next_season, "next-season"),
    _page(f"ladders/{SLUG}/seek", searches.page, "seek"),
    _page(f"ladders/{SLUG}/seek/report", searches.report, "report-search"),
    _page(f"players/{NAME}", players.page, "player"),
    _page("compare", comparisons.page, "compare"),
    _page("tournaments", tournaments.listing, "tournaments"),
    _page(f"tournaments/{SLUG}", tournaments.page, "tournament"),
    _page(f"tournaments/{SLUG}/enter", tournaments.enter, "enter-tournament"),
    _page(f"tournaments/{SLUG}/withdraw", tournaments.withdraw, "leave-tournament"),
    _page(f"groups/{SLUG}/new-tournament", directing.new, "new-tournament"),
    _page(f"tournaments/{SLUG}/edit", directing.edit, "edit-tournament"),
    _page(f"tournaments/{SLUG}/delete", directing.delete, "delete-tournament"),
    _page(DESK, directing.at_the_desk(desk.overview), "desk"),
    _page(f"{DESK}/preview", directing.at_the_desk(desk.preview), "desk-preview"),
    _page(f"{DESK}/export/(?P<table>[a-z.]+)", directing.at_the_desk(desk.export), "desk-export"),
    _page(f"{DESK}/(?P<action>[a-z]+)", directing.at_the_desk(desk.act), "desk-act"),
    _page("join", joining.join, "join"),
    _page("set-password", joining.first_password, "first-password"),
    _page("groups", groups.listing, "groups"),
    _page(f"groups/{SLUG}", groups.page, "group"),
    _page(f"groups/{SLUG}/accept", joining.accept, "accept-invitation"),
    _page(f"groups/{SLUG}/leave", joining.leave, "leave-group"),
    _page(f"groups/{SLUG}/members", members.listing, "group-members"),
    _page(f"groups/{SLUG}/import", members.import_page, "import-roster"),
    _page(f"groups/{SLUG}/remove-member", members.remove, "remove-member"),
    _page(f"groups/{SLUG}/new-link", members.new_link, "new-password-link"),
    _page(f"groups/{SLUG}/settings", organising.settings, "group-settings"),
    _page(f"groups/{SLUG}/code", organising.change_code, "change-code"),
    _page(f"groups/{SLUG}/remove-organiser", organising.remove_organiser, "remove-organiser"),
    _page(f"groups/{SLUG}/erase", organising.erase, "erase-group"),
    _page("rules", rules.listing, "variants"),
    _page(f"rules/{NAME}", rules.page, "rules"),
    _page("sign-up", signing_in.sign_up, "sign-up"),
    _page("sign-in", signing_in.sign_in, "sign-in"),
    _page("sign-out", signing_in.sign_out, "sign-out"),
    _page("account", account.overview, "account"),
    _page("account/password", signing_in.change_password, "password"),
    _page(f"account/players/{NAME}", account.manage, "manage"),
    _page(f"account/players/{NAME}/new-key", account.new_key, "new-key"),
    _page(f"account/players/{NAME}/revoke-key", account.revoke_key, "revoke-key"),
    _page(f"account/players/{NAME}/(?P<action>enter|leave)", account.change_entry, "change-entry"),
    _page(f"account/players/{NAME}/delete", account.delete, "delete-bot"),
    _page("write", editor.write, "write"),
    _page("write/trials", editor.start_trial, "try"),
    _page(f"write/trials/{NUMBER}", editor.trial, "trial"),
    _page(f"account/players/{NAME}/program", editor.page, "editor"),
    _page(f"account/players/{NAME}/program/status", editor.status, "editor-status"),
    _page(f"account/players/{NAME}/program/stop", editor.stop_hosting, "stop-hosting"),
    _page(f"account/players/{NAME}/program/{NUMBER}", editor.download_program, "download-program"),
    _page(f"groups/{SLUG}/programs", group_programs.page, "group-programs"),
    _page(
        f"groups/{SLUG}/programs/(?P<kind>ladders|tournaments)/(?P<event>[a-z0-9_-]+)",
        group_programs.download,
        "group-download",
    ),
]
