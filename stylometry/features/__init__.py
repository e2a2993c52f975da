"""The features of every method but the default, whose own are in `model.views`."""
