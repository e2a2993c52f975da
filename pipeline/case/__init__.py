"""One case and its report, without Beam: ``verify --known`` and ``explain``."""
