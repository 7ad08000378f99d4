"""Commands that need the converter. They import it only when run."""
