"""Groups unlabelled texts by author.

`texts` prepares them, `grouping` compares all pairs and cuts their tree, and `results` makes the
outputs. A large collection is first split by `shards`.
"""
