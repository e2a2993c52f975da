"""Baron's (2016) comparison of cross-validation with held-out works."""
