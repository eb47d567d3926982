"""Arithmetic whose results have the same bits on every CPU."""
