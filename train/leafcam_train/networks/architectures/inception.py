"""InceptionV3, from timm's weights."""

from functools import partial

import keras

from leafcam_train.networks.architectures.layers import (
    Tensor,
    Weights,
    inception_unit,
    normalised_input,
    pooled_model,
    shrink,
)


def build(weights: Weights, size: int) -> keras.Model:
    unit = partial(inception_unit, weights)

    def chain(x: Tensor, name: str, length: int, halve: bool = False) -> Tensor:
        for step in range(1, length + 1):
            halving = halve and step == length
            x = unit(x, f"{name}_{step}", stride=2 if halving else 1, pad=not halving)
        return x

    def fork(x: Tensor, name: str) -> list[Tensor]:
        return [unit(x, f"{name}a"), unit(x, f"{name}b")]

    def mixed(x: Tensor, name: str, *branches: Tensor) -> Tensor:
        # PyTorch counts the padding in an average.
        averaged = keras.layers.AveragePooling2D(3, strides=1)(keras.layers.ZeroPadding2D(1)(x))
        return join([unit(x, f"{name}.branch1x1"), *branches, unit(averaged, f"{name}.branch_pool")])

    join = partial(keras.ops.concatenate, axis=-1)
    pixels, x = normalised_input(size, mean=(0.5,) * 3, std=(0.5,) * 3)
    x = unit(x, "Conv2d_1a_3x3", stride=2, pad=False)
    x = shrink(unit(unit(x, "Conv2d_2a_3x3", pad=False), "Conv2d_2b_3x3"))
    x = shrink(unit(unit(x, "Conv2d_3b_1x1"), "Conv2d_4a_3x3", pad=False))
    for name in ("Mixed_5b", "Mixed_5c", "Mixed_5d"):
        x = mixed(x, name, chain(x, f"{name}.branch5x5", 2), chain(x, f"{name}.branch3x3dbl", 3))
    short = unit(x, "Mixed_6a.branch3x3", stride=2, pad=False)
    x = join([short, chain(x, "Mixed_6a.branch3x3dbl", 3, halve=True), shrink(x)])
    for name in ("Mixed_6b", "Mixed_6c", "Mixed_6d", "Mixed_6e"):
        x = mixed(x, name, chain(x, f"{name}.branch7x7", 3), chain(x, f"{name}.branch7x7dbl", 5))
    short = chain(x, "Mixed_7a.branch3x3", 2, halve=True)
    x = join([short, chain(x, "Mixed_7a.branch7x7x3", 4, halve=True), shrink(x)])
    for name in ("Mixed_7b", "Mixed_7c"):
        single = fork(chain(x, f"{name}.branch3x3", 1), f"{name}.branch3x3_2")
        double = fork(chain(x, f"{name}.branch3x3dbl", 2), f"{name}.branch3x3dbl_3")
        x = mixed(x, name, *single, *double)
    return pooled_model(pixels, x)
