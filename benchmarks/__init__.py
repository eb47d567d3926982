"""Measurements against peers. `make bench` runs them, and rewrites book/measured/."""
