"""Finds where the hand changes within a text.

The text is cut into `units` at sentence ends. `change_points` proposes the places where anything
changes, be it hand or subject. The model's ratios then say which of the pieces share a hand
(`hands`), and `segmentation` joins those that stand together. With candidates, `rolling`
weighs a moving window against them instead. `sections` gives each place its chapter and line.
"""
