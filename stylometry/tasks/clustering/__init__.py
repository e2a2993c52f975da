"""Groups unlabelled texts by hand.

`texts` prepares them, and `grouping` has the model compare all pairs and cuts their `tree`. A large
collection is first dealt into `shards`. `results` puts the groups together with their `habits`.
"""
