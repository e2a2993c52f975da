"""Frequency tables and the published analyses of them: Delta, its trees, PCA and Zeta."""
