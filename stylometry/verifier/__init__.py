"""The steps from a problem to its verdict, for any method. The learnt model is in `model`."""
