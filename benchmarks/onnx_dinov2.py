"""DINOv2-small in ONNX Runtime, with that runtime's own fused operators, as a peer to time against."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

from leafcam.base.arrays import Floats, Pixels
from leafcam_train.networks.architectures.dinov2 import HEAD_WIDTH, LAYERS, PATCH, positions
from leafcam_train.networks.architectures.layers import IMAGENET_MEAN, IMAGENET_STD
from leafcam_train.networks.backbones import DINOV2

WIDTH = 384
MICROSOFT = "com.microsoft"


class OnnxDinov2:
    """Gives the last layer's tokens only, which is a little less work than our features are."""

    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Its idle threads would spin through the turns of whatever is timed next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(path, options)

    def class_token(self, view: Pixels) -> Floats:
        return np.asarray(self._session.run(None, {"pixels": view[None].astype(np.float32)})[0][0, 0])


def export(folder: Path) -> dict[str, Path]:
    paths = {scheme: folder / f"{scheme}.onnx" for scheme in ("float32", "dynamic-int8")}
    onnx.save(_model(), paths["float32"])
    quantize_dynamic(
        *paths.values(),
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    return paths


def _model() -> onnx.ModelProto:
    weights, size = load_file(DINOV2.weights.file(None)), DINOV2.size
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def op(kind: str, *inputs: Any, **attributes: Any) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(np.asarray(each), f"constant{len(constants)}"))
            names.append(each if isinstance(each, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], f"node{len(nodes)}", **attributes))
        return str(nodes[-1].output[0])

    def norm(x: str, name: str) -> str:
        return op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-6)

    def dense(x: str, name: str, gain: Floats | float = 1.0) -> str:
        return op("Add", op("MatMul", x, weights[f"{name}.weight"].T * gain), weights[f"{name}.bias"] * gain)

    mean, std = (255 * np.array(each, np.float32) for each in (IMAGENET_MEAN, IMAGENET_STD))
    x = op("Transpose", op("Div", op("Sub", "pixels", mean), std), perm=(0, 3, 1, 2))
    patching = "embeddings.patch_embeddings.projection"
    x = op("Conv", x, weights[f"{patching}.weight"], weights[f"{patching}.bias"], strides=(PATCH, PATCH))
    x = op("Transpose", op("Reshape", x, (1, WIDTH, -1)), perm=(0, 2, 1))
    x = op("Add", op("Pad", x, (0, 1, 0, 0, 0, 0)), positions(weights, size // PATCH))
    for name in (f"encoder.layer.{index}" for index in range(LAYERS)):
        kernel, bias = (
            np.concatenate([weights[f"{name}.attention.attention.{each}.{part}"] for each in ("query", "key", "value")])
            for part in ("weight", "bias")
        )
        y = op("Attention", norm(x, f"{name}.norm1"), kernel.T, bias, domain=MICROSOFT, num_heads=WIDTH // HEAD_WIDTH)
        x = op("Add", x, dense(y, f"{name}.attention.output.dense", weights[f"{name}.layer_scale1.lambda1"]))
        y = op("Gelu", dense(norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"), domain=MICROSOFT)
        x = op("Add", x, dense(y, f"{name}.mlp.fc2", weights[f"{name}.layer_scale2.lambda1"]))
    tokens = helper.make_tensor_value_info(norm(x, "layernorm"), TensorProto.FLOAT, None)
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, (1, size, size, 3))
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    graph = helper.make_graph(nodes, "dinov2", [pixels], [tokens], constants)
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)
