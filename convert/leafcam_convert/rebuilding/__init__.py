"""Make again what leafcam ships, from the public photos that it was learned from."""
