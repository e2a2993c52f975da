"""The default verification model, from which the likelihood ratios of the method ``hand`` come.

In the order of the computation:

==============  ==================================================================================
`views`         The features: hashed token n-grams, in 16 feature sets ("views")
`counts`        Texts to sparse count vectors
`background`    Counts to residual vectors, with the usual rates and topic directions removed
`statistics`    Estimation of those rates, and of each feature's weight
`cohort`        Score normalisation against reference texts by other authors
`overlap`       Sums over the features that a pair of texts shares
`similarities`  Pairs of texts to similarities
`inputs`        Similarities to the scorer's feature vector
`scorer`        That vector to a likelihood ratio, by a mixture of experts
`comparer`      The entry point, `Comparer`, and the model's files
==============  ==================================================================================

`sampling` and `packing` draw and store reference texts. `stylometry.training` fits the model.
"""
