"""The page, its API and the server that guards them."""
