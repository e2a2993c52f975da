"""Figures to publish, drawn by matplotlib and saved as SVG and PNG.

matplotlib takes longer to import than a case takes to verify, so only the functions that draw
import it, and the pages of other commands use `plots`.
"""
