"""The parts of `benchmarks.neighbours`."""
