"""DenseNet201, from timm's weights."""

import keras
import numpy as np

from leafcam_train.networks.architectures.layers import (
    Tensor,
    Weights,
    batch_norm,
    convolve,
    fold_batch_norm,
    normalised_input,
    padded_max_pool,
    pooled_model,
)

LAYERS = (6, 12, 48, 32)
EPSILON = 1e-5


def build(weights: Weights, size: int) -> keras.Model:
    def activated(x: Tensor, norm: str) -> Tensor:
        gain, bias = batch_norm(weights, norm, EPSILON)
        return keras.ops.relu(x * gain + bias)

    def unit(x: Tensor, conv: str, norm: str, stride: int = 1) -> Tensor:
        return convolve(x, *fold_batch_norm(weights, conv, norm, EPSILON), stride=stride, activation="relu")

    def bare(x: Tensor, conv: str) -> Tensor:
        kernel = weights[f"{conv}.weight"]
        return convolve(x, kernel, np.zeros(len(kernel), np.float32))

    pixels, x = normalised_input(size)
    x = padded_max_pool(unit(x, "features.conv0", "features.norm0", stride=2))
    for block, layers in enumerate(LAYERS, 1):
        for name in (f"features.denseblock{block}.denselayer{layer + 1}" for layer in range(layers)):
            y = unit(activated(x, f"{name}.norm1"), f"{name}.conv1", f"{name}.norm2")
            x = keras.ops.concatenate([x, bare(y, f"{name}.conv2")], axis=-1)
        if block < len(LAYERS):
            name = f"features.transition{block}"
            # Pooling commutes with a 1 x 1 convolution, and first leaves it a quarter of the work.
            x = bare(keras.layers.AveragePooling2D(2)(activated(x, f"{name}.norm")), f"{name}.conv")
    return pooled_model(pixels, activated(x, "features.norm5"))
