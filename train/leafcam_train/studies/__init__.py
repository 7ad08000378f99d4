"""What `leafcam compare` measures."""
