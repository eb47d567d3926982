"""From typed columns to a fitted model, and what a fit reports."""
