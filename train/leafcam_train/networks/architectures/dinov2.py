"""DINOv2-small, from Meta's weights."""

import math
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from leafcam.base.arrays import Floats
from leafcam_train.networks.architectures.layers import Tensor, Weights, apply, convolve, normalised_input

PATCH = 14
WIDTH = 384
HEADS = 6
LAYERS = 12


class Encoding(NamedTuple):
    tokens: Tensor  # the class token, then the patches, after the last norm
    earlier_class_token: Tensor  # one layer before the end
    attention: Tensor  # of the class token to each patch, in the last layer


def build(weights: Weights, size: int) -> keras.Model:
    grid = size // PATCH
    pixels, x = normalised_input(size)
    tokens, earlier_class_token, attention = encode(weights, x)
    patches = tokens[:, 1:]
    # The class token looks at the leaf, so this average leaves out most of the background.
    attended = ops.sum(patches * ops.expand_dims(attention, -1), axis=1)
    outputs = {
        "features": ops.concatenate(
            [_class_token(tokens), earlier_class_token, ops.max(patches, axis=1), attended], -1
        ),
        "cells": ops.reshape(patches, (-1, grid, grid, WIDTH)),
        "attention": ops.reshape(attention, (-1, grid, grid)),
    }
    return keras.Model(pixels, outputs)


def encode(weights: Weights, image: Tensor) -> Encoding:
    grid = image.shape[1] // PATCH
    count = grid * grid + 1

    def norm(x: Tensor, name: str) -> Tensor:
        scaled = x * ops.rsqrt(ops.mean(x * x, axis=-1, keepdims=True) + 1e-6)
        return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def dense(x: Tensor, name: str, gain: Floats | float = 1.0, centre: bool = False) -> Tensor:
        kernel, bias = weights[f"{name}.weight"].T * gain, weights[f"{name}.bias"] * gain
        return apply(keras.layers.Dense(len(bias)), x, *(_centred(w) if centre else w for w in (kernel, bias)))

    def by_head(x: Tensor, order: tuple[int, ...] = (0, 2, 1, 3)) -> Tensor:
        return ops.transpose(ops.reshape(x, (-1, count, HEADS, WIDTH // HEADS)), order)

    patching = "embeddings.patch_embeddings.projection"
    kernel, bias = (_centred(weights[f"{patching}.{part}"], axis=0) for part in ("weight", "bias"))
    x = convolve(image, kernel, bias, stride=PATCH, pad=False)
    x = ops.pad(ops.reshape(x, (-1, count - 1, WIDTH)), ((0, 0), (1, 0), (0, 0))) + _centred(positions(weights, grid))
    for name in (f"encoder.layer.{index}" for index in range(LAYERS)):
        earlier_class_token = _class_token(x)
        y = norm(x, f"{name}.norm1")
        query = by_head(dense(y, f"{name}.attention.attention.query", (WIDTH // HEADS) ** -0.5))
        key = by_head(dense(y, f"{name}.attention.attention.key"), (0, 2, 3, 1))
        attention = ops.softmax(ops.matmul(query, key))
        y = ops.matmul(attention, by_head(dense(y, f"{name}.attention.attention.value")))
        y = ops.reshape(ops.transpose(y, (0, 2, 1, 3)), (-1, count, WIDTH))
        x = x + dense(y, f"{name}.attention.output.dense", weights[f"{name}.layer_scale1.lambda1"], centre=True)
        y = ops.gelu(dense(norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"), approximate=False)
        x = x + dense(y, f"{name}.mlp.fc2", weights[f"{name}.layer_scale2.lambda1"], centre=True)
    to_patches = ops.sum(attention[:, :, :1, 1:], axis=(1, 2))
    to_patches = to_patches / ops.sum(to_patches, axis=1, keepdims=True)
    return Encoding(norm(x, "layernorm"), norm(earlier_class_token, "layernorm"), to_patches)


def _class_token(tokens: Tensor) -> Tensor:
    # XNNPACK takes no slice that drops an axis.
    return ops.reshape(tokens[:, :1], (-1, WIDTH))


def _centred(weights: Floats, axis: int = -1) -> Floats:
    """Every norm starts by taking away the channels' mean. Done once to the weights, that costs nothing."""
    return np.asarray(weights - weights.mean(axis, keepdims=True))


def positions(weights: Weights, grid: int) -> Floats:
    """The position table at our size, with the class token added to its first row."""
    table = weights["embeddings.position_embeddings"][0]
    side = math.isqrt(len(table) - 1)
    resize = _bicubic_matrix(side, grid)
    patches = np.einsum("ia,jb,abc->ijc", resize, resize, table[1:].reshape(side, side, WIDTH), optimize=True)
    return np.concatenate([table[:1] + weights["embeddings.cls_token"][0], patches.reshape(-1, WIDTH)])[None]


def _bicubic_matrix(source: int, target: int, a: float = -0.75) -> Floats:
    """PyTorch's bicubic resize, whose `a` differs from TensorFlow's and Pillow's."""
    matrix = np.zeros((target, source), np.float32)
    for row in range(target):
        centre = (row + 0.5) * source / target - 0.5
        for tap in range(math.floor(centre) - 1, math.floor(centre) + 3):
            d = abs(centre - tap)
            weight = ((a + 2) * d - (a + 3)) * d * d + 1 if d <= 1 else a * (((d - 5) * d + 8) * d - 4)
            matrix[row, min(max(tap, 0), source - 1)] += weight
    return matrix
