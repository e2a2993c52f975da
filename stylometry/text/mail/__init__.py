"""Removes quoted messages, signatures and notices from mail."""
