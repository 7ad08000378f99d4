"""DINOv2 in the form that learns: its weights stay fixed, and thin changes to them are the variables."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from leafcam.base.arrays import Floats
from leafcam_train.networks.architectures import dinov2, tf
from leafcam_train.networks.architectures.layers import Tensor, Weights
from leafcam_train.networks.differences import DOWN, SHIFT, UP


class Tunable:
    def __init__(self, weights: Weights, size: int, first_layer: int, rank: int, seed: int) -> None:
        """The blocks from `first_layer` on can change. Any but the very first makes them a branch."""
        rng, precision = np.random.default_rng(seed), "bfloat16" if _multiplies_bfloat16() else "float32"
        self.variables: dict[str, keras.Variable] = {}  # by their names in a .backbone file

        def dense(x: Tensor, name: str, fold: dinov2.Fold) -> Tensor:
            down = rng.normal(0, x.shape[-1] ** -0.5, (x.shape[-1], rank))
            layer = _ChangingDense(weights[f"{name}.weight"].T, weights[f"{name}.bias"], down, fold, precision)
            self.variables |= {name + DOWN: layer.down, name + UP: layer.up, f"{name}.bias": layer.offset}
            return layer(x)

        pixels, tokens = dinov2.embedding(weights, size)
        tokens = dinov2.fixed_encoder(weights).run(tokens, range(first_layer))
        keras.Model(pixels, tokens).trainable = False  # A change to these layers would not be saved.
        if not first_layer:
            shifted = _Shifted(tokens.shape[1:])
            tokens, self.variables[SHIFT] = shifted(tokens), shifted.shift
        features = dinov2.Encoder(weights, dense).finish(tokens, first_layer).features
        self.model = keras.Model(pixels, dinov2.branch_features(features) if first_layer else features)

    def changes(self) -> dict[str, Floats]:
        return {name: variable.numpy() for name, variable in self.variables.items()}


class _ChangingDense(keras.Layer):  # type: ignore[misc]
    def __init__(self, kernel: Floats, bias: Floats, down: Floats, fold: dinov2.Fold, precision: str) -> None:
        super().__init__()
        self._fold, self._precision = fold, precision
        self.kernel, self.bias = fold(kernel), fold(bias)
        self.down, self.up, self.offset = (
            keras.Variable(start, dtype="float32")
            for start in (down, np.zeros((down.shape[1], len(bias))), np.zeros(len(bias)))
        )

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*shape[:-1], self.bias.shape[0])

    def call(self, x: Tensor) -> Tensor:
        def product(rows: Tensor, kernel: Tensor) -> Tensor:
            return ops.matmul(rows, ops.cast(kernel, self._precision))

        # The change is applied beside the weight, so that no gradient as large as the weight is ever made.
        rows = ops.cast(ops.reshape(x, (-1, x.shape[-1])), self._precision)
        y = product(rows, self.kernel) + product(product(rows, self.down), self._fold(self.up.value))
        y = ops.cast(y, "float32") + (self.bias + self._fold(self.offset.value))
        return ops.reshape(y, (-1, x.shape[1], y.shape[-1]))


class _Shifted(keras.Layer):  # type: ignore[misc]
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.shift = keras.Variable(np.zeros((1, *shape), np.float32))

    def call(self, tokens: Tensor) -> Any:
        return tokens + dinov2.centred(self.shift.value)


def _multiplies_bfloat16() -> bool:
    """Where the processor does, it is half as fast again; elsewhere it is far slower."""
    cpu = Path("/proc/cpuinfo")
    return not tf.config.list_physical_devices("GPU") and cpu.exists() and "avx512_bf16" in cpu.read_text()
