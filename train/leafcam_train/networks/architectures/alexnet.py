"""AlexNet without its last layer, from torchvision's weights."""

import keras

from leafcam.base.arrays import Floats
from leafcam_train.networks.architectures.layers import Weights, apply, convolve, normalised_input, pooled_model, shrink


def build(weights: Weights, size: int) -> keras.Model:
    def layer(name: str) -> tuple[Floats, Floats]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    pixels, x = normalised_input(size)
    x = convolve(keras.layers.ZeroPadding2D(2)(x), *layer("features.0"), stride=4, pad=False, activation="relu")
    for index in (3, 6, 8, 10):
        if index in (3, 6):
            x = shrink(x)
        x = convolve(x, *layer(f"features.{index}"), activation="relu")
    pooled = pooled_model(pixels, x).output
    y = keras.layers.Flatten()(keras.layers.Permute((3, 1, 2))(shrink(x)))
    for kernel, bias in map(layer, ("classifier.1", "classifier.4")):
        y = apply(keras.layers.Dense(len(bias), activation="relu"), y, kernel.T, bias)
    # The last map's average follows the dense layer's units, for heat maps.
    return keras.Model(pixels, pooled | {"features": keras.ops.concatenate([y, pooled["features"]], axis=-1)})
