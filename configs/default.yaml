# The most accurate verifier here. A key that a config leaves out has its value from this preset.
version: 1
methods: [hand]
fallback_methods: [background, variation]
families: [grammar, punctuation, wording]
decision: calibrated
