"""Records, and every way into and out of them."""
