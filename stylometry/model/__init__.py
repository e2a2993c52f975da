"""The one default model, on which every command's decisions rest.

`counts.encode` turns texts into counts that add. `comparer.Comparer` sets them against a language's
`background` and any `cohort` of reference texts, and its `scorer` turns each pair into a likelihood
ratio. `training` rebuilds all that ships.
"""
