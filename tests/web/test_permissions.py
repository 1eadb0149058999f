"""Every route of the site, and every list of the admin, as each kind of visitor."""

import pytest
from django.contrib import admin
from django.db import transaction
from django.test import Client
from django.urls import reverse

from dominoes_service.web import kit_wheel
from dominoes_service.web.urls import urlpatterns
from tests.support.api import make_bot, make_person
from tests.support.classroom import make_group
from tests.tournaments.events import Event, make_director
from tests.web.visiting import seat

SIGNED_IN = {"ada", "bob", "staff", "director", "admin"}
EVERYONE = SIGNED_IN | {"nobody"}
# The routes that name a player are called on ada's bot.
WHO_MAY = [
    (
        EVERYONE,
        """home play exhibition games game frame ladders ladder player tournaments tournament variants rules
        sign-up sign-in sign-out icon due kit compare""",
    ),
    (SIGNED_IN, "new-game game-act seek report-search enter-tournament leave-tournament account password"),
    (SIGNED_IN, "analyse"),
    ({"ada"}, "manage new-key revoke-key change-entry delete-bot"),
    # Bob organises the group. The ladder and the tournament are of no group.
    ({"bob", "admin"}, "new-ladder new-tournament"),
    ({"admin"}, "edit-ladder close-ladder next-season"),
    ({"director", "admin"}, "edit-tournament delete-tournament desk desk-preview desk-export desk-act"),
]
TABLE = {name: allowed for allowed, names in WHO_MAY for name in names.split()}


@pytest.fixture
def people(ada, bob):
    staff = {
        name: make_person(name, is_staff=True, is_superuser=name == "admin") for name in ("staff", "admin")
    }
    return staff | {"ada": ada.person, "bob": bob.person, "director": make_director().player, "nobody": None}


def admitted(people, method, path):
    def admits(person):
        with transaction.atomic():
            browser = Client()
            if person:
                browser.force_login(person.owner)
            response = browser.generic(method, path)
            transaction.set_rollback(True)
        is_sent_to_sign_in = response.get("Location", "").startswith(("/sign-", "/admin/login"))
        return response.status_code not in (403, 404, 405) and not is_sent_to_sign_in

    return {name for name, person in people.items() if admits(person)}


def test_each_route_of_the_site_admits_those_in_the_table_and_nobody_else(people, ada, bob, ladders):
    make_bot("robo", ada.person)
    Event(make_director("dan"), slug="draw")
    make_group(bob.person, slug="draw")
    game_id = seat("draw", ada, bob)

    def who_may(pattern):
        is_variant = pattern.name in ("exhibition", "new-game", "rules")
        values = {"name": "draw" if is_variant else "robo", "slug": "draw", "game_id": game_id}
        values |= {"file_name": kit_wheel.file_name(), "table": "standings.csv"}
        values["action"] = "join" if pattern.name == "game-act" else "enter"
        parts = {part: values[part] for part in pattern.pattern.regex.groupindex}
        path = reverse(f"web:{pattern.name}", kwargs=parts)
        return admitted(people, "GET", path) | admitted(people, "POST", path)

    assert {pattern.name: who_may(pattern) for pattern in urlpatterns} == TABLE


def test_the_admin_is_for_admins_and_its_tournaments_also_for_directors(people):
    apps = {model._meta.model_name: model._meta.app_label for model in admin.site._registry}
    found = {name: admitted(people, "GET", f"/admin/{app}/{name}/") for name, app in apps.items()}
    assert found == {name: {"admin"} for name in apps} | {"tournament": {"admin", "director"}}
