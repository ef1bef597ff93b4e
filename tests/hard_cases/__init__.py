"""Recordings that profilers are known to get wrong, of programs whose true stacks are known."""
