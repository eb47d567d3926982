"""Figures, tables and explorers."""
