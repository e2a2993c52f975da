"""The evidence in a report: shared habits, their base rates, and the passages that count most."""
