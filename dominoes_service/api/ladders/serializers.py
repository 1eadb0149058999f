"""What the ladders' routes read and answer."""

from drf_spectacular.utils import extend_schema_field
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    SerializerMethodField,
)

from accounts.models import MAX_VERSION_LENGTH
from dominoes_service.api.replies import Clock
from dominoes_service.api.validation import AskedClock, Serializer, StrictSerializer
from ladders import models, queries


class LadderClock(AskedClock):
    """Left out: as it was, or on a new ladder 10 s, 30 s and 3 strikes."""


class LadderToMake(StrictSerializer):
    slug = CharField(max_length=models.MAX_SLUG_LENGTH)
    variant = CharField(max_length=100)
    players = IntegerField(source="table_size", required=False, help_text="Left out: the smallest table.")
    options = DictField(required=False, allow_null=True)
    clock = LadderClock(required=False, allow_null=True)


class LadderChange(StrictSerializer):
    status = ChoiceField(models.Ladder.Status.values, required=False)
    clock = LadderClock(required=False, allow_null=True)


class LadderFilter(Serializer):
    status = ChoiceField(models.Ladder.Status.values, required=False, help_text="Left out: all but retired.")


class Ladder(Serializer):
    slug = CharField()
    variant = CharField()
    options = DictField()
    players = IntegerField(source="table_size", help_text="The table size.")
    clock = Clock()
    person_clock = Clock(help_text="At a table that seats a person.")
    status = ChoiceField(models.Ladder.Status.values)
    created_at = DateTimeField()


class Estimate(Serializer):
    rating = FloatField()
    low = FloatField(help_text="The low end of the 95% interval.")
    high = FloatField()
    games = IntegerField()
    provisional = BooleanField(help_text="The interval is more than 200 wide.")


class Rating(Estimate):
    version = CharField()
    last_played_at = DateTimeField()


class LadderStanding(Rating):
    rank = IntegerField()
    player = CharField()


class LadderEntry(Serializer):
    ladder = CharField()
    player = CharField()
    status = ChoiceField(["active", "paused"])
    paused_reason = SerializerMethodField()
    entered_at = DateTimeField()
    rating = Rating(allow_null=True, help_text="The current version's, once it has played.")

    def get_paused_reason(self, entry: models.Entry) -> str | None:
        return entry.paused_reason or None


class RatingPoint(Estimate):
    at = DateTimeField()


class RatingWithHistory(Rating):
    ladder = CharField()
    current = BooleanField(help_text="This is the version that the player declares now.")
    history = SerializerMethodField(help_text="Oldest first.")

    @extend_schema_field(RatingPoint(many=True))
    def get_history(self, rating: models.Rating) -> object:
        return RatingPoint(queries.history_of(rating), many=True).data


class RatingFilter(Serializer):
    ladder = CharField(required=False)
    version = CharField(required=False, max_length=MAX_VERSION_LENGTH, help_text="The player's own.")


class HeadToHead(Serializer):
    opponent = CharField()
    games = IntegerField()
    wins = IntegerField()
    ties = IntegerField()
    losses = IntegerField()


class VoidReason(StrictSerializer):
    reason = CharField(
        max_length=models.MAX_VOID_REASON_LENGTH, help_text="Shown with the game, to everyone."
    )


class OwnerPair(Serializer):
    owner = CharField()
    rival = CharField()
    games = IntegerField(help_text="Rated games with their players on different sides.")
    losses = IntegerField(help_text="Those in which the owner's player ranked lower.")
    forfeits = IntegerField(help_text="Those in which it resigned or struck out.")
    forfeit_rate = FloatField()
