"""The features that the baselines count. The default method's are in `model.views`."""
