"""Keras layers filled from PyTorch-style weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np

from leafcam.base.arrays import Floats

Tensor = Any
Weights = Mapping[str, Floats]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def apply(layer: keras.Layer, x: Tensor, *weights: Floats) -> Tensor:
    output = layer(x)
    layer.set_weights(weights)
    return output


def normalised_input(
    size: int, mean: Sequence[float] = IMAGENET_MEAN, std: Sequence[float] = IMAGENET_STD
) -> tuple[Tensor, Tensor]:
    pixels = keras.Input((size, size, 3), name="pixels")
    scale = 1 / (255 * np.array(std, np.float32))
    return pixels, (pixels - 255 * np.array(mean, np.float32)) * scale


def batch_norm(weights: Weights, norm: str, epsilon: float) -> tuple[Floats, Floats]:
    """The gain and bias that it comes to."""
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + epsilon)
    return gain, weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]


def fold_batch_norm(weights: Weights, conv: str, norm: str, epsilon: float) -> tuple[Floats, Floats]:
    """The kernel and bias of one convolution that does the work of both layers."""
    gain, bias = batch_norm(weights, norm, epsilon)
    return weights[f"{conv}.weight"] * gain[:, None, None, None], bias


def convolve(
    x: Tensor, kernel: Floats, bias: Floats, *, stride: int = 1, pad: bool = True, activation: str | None = None
) -> Tensor:
    filters, inputs, height, width = kernel.shape
    if pad and stride > 1:
        # PyTorch pads both sides; Keras' "same" would pad the far side only.
        x = keras.layers.ZeroPadding2D((height // 2, width // 2))(x)
    options = {"strides": stride, "padding": "same" if pad and stride == 1 else "valid", "activation": activation}
    if inputs == 1:
        return apply(keras.layers.DepthwiseConv2D((height, width), **options), x, kernel.transpose(2, 3, 0, 1), bias)
    return apply(keras.layers.Conv2D(filters, (height, width), **options), x, kernel.transpose(2, 3, 1, 0), bias)


def inception_unit(weights: Weights, x: Tensor, name: str, stride: int = 1, pad: bool = True) -> Tensor:
    kernel, bias = fold_batch_norm(weights, f"{name}.conv", f"{name}.bn", 1e-3)
    return convolve(x, kernel, bias, stride=stride, pad=pad, activation="relu")


def shrink(x: Tensor) -> Tensor:
    return keras.layers.MaxPooling2D(3, strides=2)(x)


def padded_max_pool(x: Tensor) -> Tensor:
    """PyTorch's 3 x 3 pool of stride 2. Zeros will do for padding, as it follows a ReLU."""
    return shrink(keras.layers.ZeroPadding2D(1)(x))


def pooled_model(pixels: Tensor, *maps: Tensor) -> keras.Model:
    """A network whose features are the averages of `maps`, the last of which gives the cells."""
    averages = [keras.layers.GlobalAveragePooling2D()(each) for each in maps]
    return keras.Model(pixels, {"features": keras.ops.concatenate(averages, axis=-1), "cells": maps[-1]})
