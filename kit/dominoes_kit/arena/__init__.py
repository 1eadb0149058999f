"""Measures one bot against others, offline."""

from dominoes_kit.arena._report import Report
from dominoes_kit.arena._running import run_arena
from dominoes_kit.arena._statistics import Estimate

__all__ = ["Estimate", "Report", "run_arena"]
