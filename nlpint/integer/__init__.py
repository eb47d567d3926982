"""The integer level: units, columns and bits."""
