"""The published methods and earlier defaults, against which the default is compared."""
