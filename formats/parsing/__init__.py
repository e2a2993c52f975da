"""Bytes to text, tables, JSON and YAML."""
