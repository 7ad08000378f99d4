"""Convert a Keras network to TFLite."""

from collections.abc import Iterator, Sequence

import numpy as np

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.terminal import native_logs_hidden
from leafcam_train.networks.architectures import tf
from leafcam_train.networks.backbones import BACKBONES
from leafcam_train.networks.running import KerasNetwork

# Smallest and fastest first, safest last.
SCHEMES = ("int8", "dynamic-int8", "float16", "float32")


def schemes_for(name: str) -> list[str]:
    hopeless = name in BACKBONES and BACKBONES[name].transformer
    return [scheme for scheme in SCHEMES if not (hopeless and scheme == "int8")]


def quantize(network: KerasNetwork, scheme: str, views: Sequence[Pixels]) -> bytes:
    """`views` show full int8 the range of each activation."""
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    def samples() -> Iterator[list[Floats]]:
        for view in views:
            sample = view[None].astype(np.float32)
            # With both extremes seen, the input's scale is 1 and pixels go in unchanged.
            sample[0, 0, :2, 0] = (0, 255)
            yield [sample]

    with native_logs_hidden():
        # A fixed batch of one makes every shape static, as XNNPACK needs.
        shape = tf.TensorSpec((1, network.size, network.size, 3))
        traced = tf.function(network.model, autograph=False).get_concrete_function(shape)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([convert_variables_to_constants_v2(traced)])
        if scheme != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if scheme == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if scheme == "int8":
            converter.representative_dataset = samples
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
            converter.inference_input_type, converter.inference_output_type = tf.uint8, tf.int8
            # tflite-runtime 2.14 predates dense layers with a scale for each channel.
            converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        return bytes(converter.convert())
