"""Trains the default model, for ``samehand train``.

`rebuild` runs the steps: `corpus` cleans and splits the texts, `weights` learns the feature
weights, `backgrounds` fits each language's statistics, and `scorer` fits the mixture of experts.
Its training pairs are drawn by `trials`, augmented by `distortions` and measured by `holdout`.
`assessment` fits the calibration and the intervals, and measures held-out accuracy.

The same seed must give the same files, byte for byte, so keep the order of the random draws.
"""
