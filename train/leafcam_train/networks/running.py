"""Run a Keras network the way the device runs its TFLite twin."""

import numpy as np

from leafcam.base.arrays import Floats, Pixels
from leafcam.imaging.framing import network_input
from leafcam.model.extractor import Cells
from leafcam_train.networks.architectures import tf


class KerasNetwork:
    view = staticmethod(network_input)

    def __init__(self, model: tf.keras.Model, transformer: bool = False, identity: str | None = None) -> None:
        """With an `identity`, which names its weights and size, its quantized form is kept between runs."""
        self.identity = identity
        self.transformer = transformer
        self.model = model
        self.size: int = model.input_shape[1]
        signature = [tf.TensorSpec(model.input_shape)]
        self._run = tf.function(model, input_signature=signature, autograph=False, jit_compile=transformer)

    def features_of_all(self, views: Pixels) -> Floats:
        return np.asarray(self._run(views.astype(np.float32))["features"])

    def features(self, view: Pixels) -> Floats:
        features: Floats = self.features_of_all(view[None])[0]
        return features

    def cells(self, view: Pixels) -> Cells:
        outputs = {name: np.asarray(value)[0] for name, value in self._run(view[None].astype(np.float32)).items()}
        return Cells(outputs["cells"], outputs.get("attention"))
