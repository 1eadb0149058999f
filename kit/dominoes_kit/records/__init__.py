"""Records of games: reading them from files, checking them, and stepping through them."""

from dominoes_kit.records._checking import RecordError, Step, check_record, steps
from dominoes_kit.records._reading import read_records

__all__ = ["RecordError", "Step", "check_record", "read_records", "steps"]
