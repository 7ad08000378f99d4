"""Xception, as Keras Applications builds it."""

from pathlib import Path

import keras

from leafcam_train.networks.architectures.layers import normalised_input, pooled_model


def build(weights: Path, size: int) -> keras.Model:
    body = keras.applications.Xception(include_top=False, weights=str(weights), input_shape=(size, size, 3))
    pixels, x = normalised_input(size, mean=(0.5,) * 3, std=(0.5,) * 3)
    return pooled_model(pixels, body(x))
