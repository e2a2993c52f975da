"""Screens a class for the hand-ins that are least like their students' earlier work."""
