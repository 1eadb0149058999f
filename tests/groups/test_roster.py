import pytest

from accounts.groups.roster import read_roster
from accounts.models import Membership, User
from dominoes_base.spreadsheets import UnreadableSheet
from tests.groups.classes import Class

ROSTER = "username,real_name,student_id\nzoe,Zoë King,007\nal,Al Wu,\n"


@pytest.mark.parametrize(
    "text",
    [
        ROSTER,
        "\ufeffUsername;Real name;Student ID\r\nzoe;Zoe\u0308 King;007\r\nal;Al Wu",
        "Autumn class\n\nID\tName\tUser name\tEmail\n007\t Zoë\xa0King \tzoe\tz@x\n\t\t\t\n\tAl  Wu\tal\t\n",
        'sep=,\n"Surname","First name","ID number","Login"\n"King","Zoë","007","zoe"\n"Wu","Al","","al"\n',
        "Name,Surname,Student no.,username\nZoë,King,007,zoe\nAl,Wu,,al\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(text):
    rows = [
        (r.username, r.details.real_name, r.details.student_id, r.problem) for r in read_roster(text.encode())
    ]
    assert rows == [("zoe", "Zoë King", "007", ""), ("al", "Al Wu", "", "")]


def test_a_surname_that_is_part_of_the_given_name_is_kept():
    rows = read_roster(b"username,Name,Surname\nlin,Lin,Li\nmary,Mary Ma,Ma\n")
    assert [row.details.real_name for row in rows] == ["Lin Li", "Mary Ma"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name,student_id\nZoe,1\n", "headed 'username'"),
        (b"username\n", "no members"),
        (b"username\n" + b"ab\n" * 1001, "1001 rows"),
        (b"username\n" + b"a" * 300_000, "256 KB"),
        (b'username,notes\nal,"' + b"a" * 200_000, "quote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_roster_is_refused_with_the_cause(data, cause):
    with pytest.raises(UnreadableSheet, match=cause):
        read_roster(data)


@pytest.mark.any_database
def test_each_bad_row_is_named_without_its_details_and_nothing_is_imported(group, ada):
    bad = [
        b"Private Name,,",
        b",Private,",
        b"ZOE,,",
        b"ada,,",
        b"house-x,,",
        b"bo,Priv\xe9,",
        b"cy,Private,1,2",
    ]
    bad += [b"di,,1.23457E+11", b"ed,Private" + b"x" * 150]
    before = User.objects.count()
    reply = group.send(b"\n".join([b"username,real_name,student_id", b"zoe,,", *bad]))
    assert list(reply.json()["errors"]) == [f"row {number}" for number in range(3, 12)]
    assert reply.json()["errors"]["row 5"] == ["Row 2 has the same username."]
    assert "Priv" not in reply.text
    assert (User.objects.count(), Membership.objects.count()) == (before, 0)


def test_importing_twice_changes_nothing(group, new_person):
    new_person("al")
    first = group.imported(ROSTER)
    assert {name: row["status"] for name, row in first.items()} == {"zoe": "created", "al": "invited"}
    before = list(Membership.objects.order_by("pk").values()), list(User.objects.order_by("pk").values())
    again = group.call("POST", "import", {"csv": ROSTER})["results"]
    assert [(row["status"], row["password_link"]) for row in again] == [("unchanged", None)] * 2
    assert (
        list(Membership.objects.order_by("pk").values()),
        list(User.objects.order_by("pk").values()),
    ) == before


def test_a_later_roster_corrects_details_and_removes_nobody(group):
    group.imported(ROSTER)
    assert group.imported("username,real_name,student_id\nZOE,Zoë Queen,")["zoe"]["status"] == "updated"
    assert group.listed() == {"al": ("Al Wu", ""), "zoe": ("Zoë Queen", "007")}


@pytest.mark.any_database
def test_an_account_that_exists_is_only_invited_and_holds_a_place(new_person):
    group, zoe, al = Class(max_members=2), new_person("zoe"), new_person("al")
    group.ladder()
    assert [row["password_link"] for row in group.imported(ROSTER).values()] == [None, None]
    assert group.listed() == group.sheet() == group.sheet("password-links.csv") == {}
    assert zoe.refused("POST", "/ladders/week/entry")["code"] == "forbidden"
    assert zoe.call("GET", "/groups")["results"][0]["is_invited"]
    assert group.sign_up("late").status_code == 409

    zoe.call("POST", f"{group.path}/members", {"real_name": "Someone Else"})
    al.call("DELETE", f"{group.path}/members/al")

    assert (group.listed(), group.listed("invitations")) == ({"zoe": ("Zoë King", "007")}, {})
    assert al.refused("POST", f"{group.path}/members")["code"] == "invalid"


@pytest.mark.any_database
def test_a_roster_that_does_not_fit_imports_nobody(house):
    group = Class(max_members=1)
    assert "room for 1 more, not 2" in group.send(ROSTER).json()["detail"]
    assert not User.objects.filter(username__in=["zoe", "al"]).exists()
