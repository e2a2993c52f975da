"""Features and counts for the published methods, and the fingerprints that detect copies."""
