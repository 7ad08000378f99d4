"""ResNet50, from timm's weights."""

import keras

from leafcam_train.networks.architectures.layers import (
    Tensor,
    Weights,
    convolve,
    fold_batch_norm,
    normalised_input,
    padded_max_pool,
    pooled_model,
)

BLOCKS = (3, 4, 6, 3)


def build(weights: Weights, size: int) -> keras.Model:
    def unit(x: Tensor, conv: str, norm: str, stride: int = 1, activation: str | None = "relu") -> Tensor:
        return convolve(x, *fold_batch_norm(weights, conv, norm, 1e-5), stride=stride, activation=activation)

    pixels, x = normalised_input(size)
    x = padded_max_pool(unit(x, "conv1", "bn1", stride=2))
    for layer, blocks in enumerate(BLOCKS, 1):
        for index in range(blocks):
            name, stride = f"layer{layer}.{index}", 2 if layer > 1 and index == 0 else 1
            y = unit(unit(x, f"{name}.conv1", f"{name}.bn1"), f"{name}.conv2", f"{name}.bn2", stride)
            if index == 0:
                x = unit(x, f"{name}.downsample.0", f"{name}.downsample.1", stride, activation=None)
            x = keras.ops.relu(x + unit(y, f"{name}.conv3", f"{name}.bn3", activation=None))
    return pooled_model(pixels, x)
