"""Transforms that read inputs, and write and publish results."""
