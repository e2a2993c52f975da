"""Templates, plots and PDFs, and the reports on cases, batches, screenings and histories.

The other jobs' pages are in `formats.outputs`.
"""
