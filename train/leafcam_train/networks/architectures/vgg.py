"""VGG16 without its dense layers, from timm's weights."""

import keras

from leafcam_train.networks.architectures.layers import Weights, convolve, normalised_input, pooled_model

BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))


def build(weights: Weights, size: int) -> keras.Model:
    pixels, x = normalised_input(size)
    for block in BLOCKS:
        for name in (f"features.{index}" for index in block):
            x = convolve(x, weights[f"{name}.weight"], weights[f"{name}.bias"], activation="relu")
        x = keras.layers.MaxPooling2D()(x)
    return pooled_model(pixels, x)
