"""Trees of likeness among species, from photos or from a table of characters."""
