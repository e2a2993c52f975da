"""Frequency tables, Delta distances and Zeta: the published measures, to take to other tools."""
