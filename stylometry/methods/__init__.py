"""Every verification method, each behind the `Method` interface.

============  ====================================================================================
`registry`    The methods by name
`default`     The default method, which adapts `stylometry.model`
`knn`         The k-NN verifier of Halvani et al. (2013)
`published`   Other published methods, such as Cosine Delta and Impostors
`cohort`      Cosine similarity, normalised against the reference
`fallbacks`   Two methods that run where another lacks its reference
============  ====================================================================================

`vectors` and `reference` turn a case and its reference into vectors of `stylometry.features`.
"""
