"""Fine-tune DINOv2: on a user's photos for `adapt`, and on public ones for the leaf backbone that ships."""
