"""A ladder's running totals as one array. There can be millions of rows."""

from itertools import chain

import numpy as np
from django.db import connection
from django.db.models import Aggregate, BinaryField

from dominoes_kit.ratings.comparisons import Lineup
from dominoes_kit.ratings.fitting import Integers
from ladders.models import Ladder, Total

_COLUMNS = (*Lineup._fields, "wins", "ties", "losses")


class _Packed(Aggregate):
    """A whole column as big-endian integers, which PostgreSQL hands over without a Python object for each."""

    template = "string_agg(int4send(%(expressions)s), '')"
    output_field = BinaryField()


def totals_of(ladder: Ladder, newest_rating: int) -> Integers:
    """Rows as `fit` takes them, without those of ratings that were made after `newest_rating`."""
    rows = Total.objects.filter(
        ladder=ladder, **{f"{member}__lte": newest_rating for member in Lineup._fields}
    )
    if connection.vendor == "postgresql":
        columns = rows.aggregate(**{f"all_{column}": _Packed(column) for column in _COLUMNS}).values()
        return np.array([np.frombuffer(column or b"", ">i4") for column in columns], dtype=np.int32).T
    values = chain.from_iterable(rows.values_list(*_COLUMNS).iterator(chunk_size=20_000))
    return np.fromiter(values, dtype=np.int32).reshape(-1, len(_COLUMNS))
