"""Groups unlabelled texts by hand.

`basis` and `members` turn each text into a vector of the verifier's features. `grouping` compares
all pairs (`likeness`), joins them into a `tree` and cuts it (`cutting`); a large collection is
first dealt into `parts`. The verifier then checks for `one_hand` and weighs each text's neighbours.
"""
