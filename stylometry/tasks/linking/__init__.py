"""Finds the accounts that one person may have written, among very many."""
