"""MobileNetV2, from timm's weights."""

import keras

from leafcam_train.networks.architectures.layers import (
    Tensor,
    Weights,
    convolve,
    fold_batch_norm,
    normalised_input,
    pooled_model,
)

# Blocks in each stage, and the stride of the first of them.
STAGES = ((1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))


def build(weights: Weights, size: int) -> keras.Model:
    def unit(x: Tensor, conv: str, norm: str, stride: int = 1, activation: str | None = "relu6") -> Tensor:
        return convolve(x, *fold_batch_norm(weights, conv, norm, 1e-5), stride=stride, activation=activation)

    def block(x: Tensor, name: str, stride: int) -> Tensor:
        if f"{name}.conv_pwl.weight" not in weights:
            y = unit(x, f"{name}.conv_dw", f"{name}.bn1", stride)
            return unit(y, f"{name}.conv_pw", f"{name}.bn2", activation=None)
        y = unit(x, f"{name}.conv_pw", f"{name}.bn1")
        y = unit(y, f"{name}.conv_dw", f"{name}.bn2", stride)
        y = unit(y, f"{name}.conv_pwl", f"{name}.bn3", activation=None)
        return x + y if x.shape == y.shape else y

    pixels, x = normalised_input(size)
    x = unit(x, "conv_stem", "bn1", stride=2)
    # Early stages hold the colour and texture that tell diseases apart, so every stage is pooled.
    maps = []
    for stage, (blocks, stride) in enumerate(STAGES):
        for index in range(blocks):
            x = block(x, f"blocks.{stage}.{index}", stride if index == 0 else 1)
        maps.append(x)
    return pooled_model(pixels, *maps, unit(x, "conv_head", "bn2"))
