"""Finds where the hand changes within a text.

The text is cut into `units` at sentence ends. `seams` proposes the places where anything changes,
be it hand or subject. The verifier (`weighing`) then says which of the pieces share a hand
(`hands`), and `segmentation` joins those that stand together.
"""
