"""InceptionResNetV2, from timm's copy of Google's weights."""

from functools import partial

import keras

from leafcam_train.networks.architectures.layers import (
    Tensor,
    Weights,
    convolve,
    inception_unit,
    normalised_input,
    pooled_model,
    shrink,
)


def build(weights: Weights, size: int) -> keras.Model:
    unit = partial(inception_unit, weights)

    def branches(x: Tensor, block: str, lengths: tuple[int, ...], halve: bool = False) -> list[Tensor]:
        ends = []
        for number, length in enumerate(lengths):
            y = x
            for step in range(length):
                halving = halve and step == length - 1
                y = unit(y, f"{block}.branch{number}" + f".{step}" * (length > 1), 1 + halving, pad=not halving)
            ends.append(y)
        return ends

    def residual(x: Tensor, block: str, lengths: tuple[int, ...], scale: float) -> Tensor:
        kernel, bias = (scale * weights[f"{block}.conv2d.{part}"] for part in ("weight", "bias"))
        return x + convolve(join(branches(x, block, lengths)), kernel, bias)

    join = partial(keras.ops.concatenate, axis=-1)
    pixels, x = normalised_input(size, mean=(0.5,) * 3, std=(0.5,) * 3)
    x = shrink(unit(unit(unit(x, "conv2d_1a", stride=2, pad=False), "conv2d_2a", pad=False), "conv2d_2b"))
    x = shrink(unit(unit(x, "conv2d_3b"), "conv2d_4a", pad=False))
    averaged = keras.layers.AveragePooling2D(3, strides=1, padding="same")(x)
    x = join([*branches(x, "mixed_5b", (1, 2, 3)), unit(averaged, "mixed_5b.branch3.1")])
    for index in range(10):
        x = keras.ops.relu(residual(x, f"repeat.{index}", (1, 2, 3), 0.17))
    x = join([*branches(x, "mixed_6a", (1, 3), halve=True), shrink(x)])
    for index in range(20):
        x = keras.ops.relu(residual(x, f"repeat_1.{index}", (1, 3), 0.1))
    x = join([*branches(x, "mixed_7a", (2, 2, 3), halve=True), shrink(x)])
    for index in range(9):
        x = keras.ops.relu(residual(x, f"repeat_2.{index}", (1, 3), 0.2))
    return pooled_model(pixels, unit(residual(x, "block8", (1, 3), 1.0), "conv2d_7b"))
