"""Fine-tune DINOv2: on a user's photos for `adapt`, and on public ones for the leaf backbone that ships."""

import leafcam_train.networks.architectures  # noqa: F401  It sets TensorFlow up, before Keras imports it.
