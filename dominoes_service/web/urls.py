from django.urls import URLPattern, re_path

from dominoes_service.web.views import (
    account,
    analysis,
    comparisons,
    due,
    game,
    games,
    home,
    kit,
    ladders,
    players,
    rules,
    searches,
    signing_in,
    tournaments,
)
from dominoes_service.web.views.errors import with_error_pages
from dominoes_service.web.views.visitors import View

GAME = "games/(?P<game_id>[A-Za-z0-9]+)"
NAME = "(?P<name>[A-Za-z0-9_-]+)"
SLUG = "(?P<slug>[A-Za-z0-9_-]+)"


def _page(pattern: str, view: View, name: str) -> URLPattern:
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
    _page(f"ladders/{SLUG}/seek", searches.page, "seek"),
    _page(f"ladders/{SLUG}/seek/report", searches.report, "report-search"),
    _page(f"players/{NAME}", players.page, "player"),
    _page("compare", comparisons.page, "compare"),
    _page("tournaments", tournaments.listing, "tournaments"),
    _page(f"tournaments/{SLUG}", tournaments.page, "tournament"),
    _page(f"tournaments/{SLUG}/enter", tournaments.enter, "enter-tournament"),
    _page(f"tournaments/{SLUG}/withdraw", tournaments.withdraw, "leave-tournament"),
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
]
