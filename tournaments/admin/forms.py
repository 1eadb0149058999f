import copy
import re
from dataclasses import asdict
from typing import Any

from django import forms

from dominoes_base.refusals import Refusal
from dominoes_kit import engine
from games.clocks import BANK_RANGE, BOT_CLOCK, STRIKES_RANGE, TURN_RANGE
from tournaments import actions
from tournaments.models import MAX_NAME_LENGTH, MAX_REASON_LENGTH, Tournament
from tournaments.spreadsheets import MAX_BYTES


def show_refusal(form: forms.BaseForm, refusal: Refusal) -> None:
    """Put each message beside its field, or above the form if it has no such field."""
    if not refusal.errors:
        form.add_error(None, refusal.detail)
    for key, messages in refusal.errors.items():
        field = key.partition(".")[0]
        for message in messages:
            named = message if key in form.fields else f"{key}: {message}"
            form.add_error(field if field in form.fields else None, named)


class SettingsForm(forms.ModelForm[Tournament]):
    variant = forms.ChoiceField(choices=[(name, name) for name in engine.VARIANTS])
    turn = forms.FloatField(
        label="Seconds a turn", required=False, min_value=TURN_RANGE[0], max_value=TURN_RANGE[1]
    )
    bank = forms.FloatField(
        label="Seconds in the bank", required=False, min_value=BANK_RANGE[0], max_value=BANK_RANGE[1]
    )
    strikes = forms.IntegerField(required=False, min_value=STRIKES_RANGE[0], max_value=STRIKES_RANGE[1])

    class Meta:
        model = Tournament
        fields = ["slug", *(name for name in actions.SETTINGS if name != "clock")]
        widgets = {"options": forms.Textarea({"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for part, usual in asdict(BOT_CLOCK).items():
            self.initial[part] = self.instance.clock.get(part)
            self.fields[part].widget.attrs["placeholder"] = usual
        if self.instance.status != Tournament.Status.OPEN:
            self.fields = {name: self.fields[name] for name in actions.SETTINGS_AFTER_START}
        else:
            self.fields["options"].show_hidden_initial = False  # A change is one from what is stored.

    def clean_slug(self) -> str:
        return str(self.cleaned_data["slug"]).lower()

    def clean_options(self) -> dict[str, Any]:
        options = self.cleaned_data["options"] or {}
        if not isinstance(options, dict):
            raise forms.ValidationError('Write a JSON object, such as {"target": 61}.')
        return options

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        trial = copy.copy(self.instance)
        trial.slug = self.cleaned_data.get("slug", trial.slug)
        try:
            actions.apply_settings(trial, self.settings())
        except Refusal as refusal:
            show_refusal(self, refusal)

    def settings(self) -> dict[str, Any]:
        """Of an edit, only what was changed, so that defaults follow a new variant or table."""
        given = self.cleaned_data
        touched = self.changed_data if self.instance.pk else given
        settings = {name: given[name] for name in actions.SETTINGS if name in touched}
        if "turn" in given:
            settings["clock"] = {part: given[part] for part in asdict(BOT_CLOCK) if given[part] is not None}
        return settings


class Names(forms.CharField):
    """A list of players' names, however they are separated."""

    def clean(self, value: Any) -> list[str]:
        return re.findall(r"[^\s,;]+", super().clean(value))


class RemarkForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        required=False,
        widget=forms.TextInput({"size": 70}),
        help_text="It goes into the log, which everyone can read.",
    )


class ReasonForm(RemarkForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = True


class EntryForm(forms.Form):
    players = Names(help_text="One name, or two for a pair. House bots can be entered too.")
    name = forms.CharField(label="Name of the pair", max_length=MAX_NAME_LENGTH, required=False)


class InvitationForm(forms.Form):
    players = Names(widget=forms.Textarea({"rows": 6}))


class SeedsForm(forms.Form):
    entrants = forms.CharField(
        widget=forms.Textarea({"rows": 16}),
        help_text="One a line, best first. Any left out follow in the order of their entry.",
    )

    def clean_entrants(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["entrants"].splitlines() if line.strip()]


class ImportForm(forms.Form):
    csv = forms.FileField(
        label="CSV file",
        help_text="With a column headed player and, if you like, seed. For pairs, add partner and name.",
    )

    def clean_csv(self) -> bytes:
        return bytes(self.cleaned_data["csv"].read(MAX_BYTES + 1))


class ReplayForm(ReasonForm):
    discard_later_rounds = forms.BooleanField(
        required=False, help_text="Set aside the rounds after this match, and pair them again."
    )


class CorrectionForm(ReplayForm):
    ranks = Names(help_text="In the order above: 1 2 if the first won, 1 1 for a tie, 2 2 if both lose.")

    field_order = ["ranks"]

    def clean_ranks(self) -> list[int]:
        return [forms.IntegerField().clean(rank) or 0 for rank in self.cleaned_data["ranks"]]
