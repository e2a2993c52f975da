"""The published methods and earlier defaults, with the features that they count."""
