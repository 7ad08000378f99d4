"""Commands that prepare a card. They import their libraries only when run."""
