from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from dominoes_base.refusals import Refusal


class ActionForm(forms.Form):
    """A form that only gathers values. The action that takes them judges them, as it does for the API."""

    status = 200
    """Of the page that shows the form."""

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if refusal.code == "rate_limited":
                self.status = refusal.status
            for path, messages in refusal.errors.items() or [("", [refusal.detail])]:
                name = path.rpartition(".")[2]
                for message in messages:
                    self.add_error(name if name in self.fields else None, message)
