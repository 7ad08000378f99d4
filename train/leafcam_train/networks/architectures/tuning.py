"""DINOv2 in the form that learns: its weights stay fixed, and thin changes to them are the variables."""

from pathlib import Path

import numpy as np

from leafcam.base.arrays import Floats
from leafcam_train.networks.architectures import dinov2, tf
from leafcam_train.networks.architectures.layers import Tensor, Weights
from leafcam_train.networks.differences import DOWN, SHIFT, UP


class Tunable:
    def __init__(self, weights: Weights, size: int, first_layer: int, rank: int, seed: int) -> None:
        """The blocks from `first_layer` on can change. Any but the very first makes them a branch."""
        rng, self._first_layer = np.random.default_rng(seed), first_layer
        self._weights = weights
        self._precision = tf.bfloat16 if _multiplies_bfloat16() else tf.float32
        pixels, tokens = dinov2.embedding(weights, size)
        self._front = tf.keras.Model(pixels, dinov2.fixed_encoder(weights).run(tokens, range(first_layer)))
        starts: dict[str, Floats] = {} if first_layer else {SHIFT: np.zeros((1, *tokens.shape[1:]))}
        blocks = tuple(f"encoder.layer.{layer}." for layer in range(first_layer, dinov2.LAYERS))
        for name, each in sorted(weights.items()):
            if name.startswith((*blocks, "layernorm.")) and not name.endswith("lambda1"):
                if each.ndim == 1:
                    starts[name] = np.zeros(each.shape)
                else:
                    layer, (outputs, inputs) = name.removesuffix(".weight"), each.shape
                    starts |= {
                        layer + DOWN: rng.normal(0, inputs**-0.5, (inputs, rank)),
                        layer + UP: np.zeros((rank, outputs)),
                    }
        self.variables = {name: tf.Variable(start, dtype=tf.float32) for name, start in starts.items()}

    def front(self, views: Tensor) -> Tensor:
        """The tokens as they leave the last block that cannot change."""
        return self._front(tf.cast(views, tf.float32))

    def features(self, tokens: Tensor) -> Tensor:
        weights = {
            name: self.variables[name] + each if name in self.variables else each
            for name, each in self._weights.items()
        }

        def product(x: Tensor, kernel: Tensor) -> Tensor:
            return tf.matmul(x, tf.cast(kernel, self._precision))

        def dense(x: Tensor, name: str, fold: dinov2.Fold) -> Tensor:
            # The change is applied beside the weight, so that no gradient as large as the weight is ever made.
            rows = tf.cast(tf.reshape(x, (-1, x.shape[-1])), self._precision)
            thin = product(product(rows, self.variables[name + DOWN]), fold(self.variables[name + UP]))
            y = tf.cast(product(rows, fold(weights[f"{name}.weight"].T)) + thin, tf.float32) + fold(
                weights[f"{name}.bias"]
            )
            return tf.reshape(y, (-1, x.shape[1], y.shape[-1]))

        if SHIFT in self.variables:
            tokens += dinov2.centred(self.variables[SHIFT])
        features = dinov2.Encoder(weights, dense).finish(tokens, self._first_layer).features
        return dinov2.branch_features(features) if self._first_layer else features


def _multiplies_bfloat16() -> bool:
    """Where the processor does, it is half as fast again; elsewhere it is far slower."""
    cpu = Path("/proc/cpuinfo")
    return not tf.config.list_physical_devices("GPU") and cpu.exists() and "avx512_bf16" in cpu.read_text()
