"""One case and its report, without Beam."""
