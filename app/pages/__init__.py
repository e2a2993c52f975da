"""The routes, a Flask blueprint for each kind of page."""
