"""How far a verdict can be trusted: metrics, validation, and the habits behind it."""
