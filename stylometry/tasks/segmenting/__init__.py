"""Finds where the author changes within a text.

`change_points` proposes the places where the author or the subject changes, and decides which of
the pieces share an author. With candidates, `rolling` scores a moving window against them instead.
`segmentation` runs either, and `sections` gives each place its chapter and line.
"""
