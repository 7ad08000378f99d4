"""Keras networks. Each takes RGB values from 0 to 255 and gives `features` and `cells`.

`cells` is a grid over the photo whose pooled value is the tail of `features`; heat maps are drawn from it.
"""

from leafcam.base.terminal import native_logs_hidden

with native_logs_hidden():
    import tensorflow as tf

    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)

__all__ = ["tf"]

tf.get_logger().setLevel("ERROR")
# The same seed must give the same model, and a GPU the same features as a processor.
tf.config.experimental.enable_op_determinism()
tf.config.experimental.enable_tensor_float_32_execution(False)
