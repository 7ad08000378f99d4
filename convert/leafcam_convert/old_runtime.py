"""Fit a network to tflite-runtime 2.14, the last release under that name, which many Bookworm Pis have."""

import copy
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from leafcam.base.arrays import Floats

# The newest version that it loads of each operator that our networks use. A test asks the real one.
OPERATOR_VERSIONS = {
    "RESHAPE": 1,
    **dict.fromkeys(("DIV", "GELU", "RSQRT", "SQUARED_DIFFERENCE", "SUM"), 2),
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D", "MEAN", "QUANTIZE", "REDUCE_MAX", "RELU", "SOFTMAX"), 3),
    **{"BATCH_MATMUL": 4, "CONCATENATION": 4, "PAD": 4, "ADD": 5, "DEQUANTIZE": 5, "SUB": 5},
    **{"TRANSPOSE": 6, "CONV_2D": 7, "DEPTHWISE_CONV_2D": 7, "MUL": 7, "STRIDED_SLICE": 8},
    "FULLY_CONNECTED": 10,
}
OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
PER_CHANNEL_DENSE, PER_TENSOR_DENSE = 12, 9  # versions of FULLY_CONNECTED with int8 weights and float inputs


def too_new(flatbuffer: bytes) -> list[str]:
    """The operators that the old runtime would refuse."""
    model = schema.Model.GetRootAs(flatbuffer)
    codes = (model.OperatorCodes(index) for index in range(model.OperatorCodesLength()))
    used = ((OPERATOR_NAMES[code.BuiltinCode()], code.Version()) for code in codes)
    return [f"{name} version {version}" for name, version in used if version > OPERATOR_VERSIONS.get(name, 0)]


def with_old_dense_layers(flatbuffer: bytes) -> bytes:
    """The old runtime allows a dense layer one scale, which would ruin a transformer.

    So each layer keeps its int8 weights at a scale of 1, and a multiplication after it applies each
    channel's own. The arithmetic is the same.
    """
    model = schema.ModelT.InitFromPackedBuf(flatbuffer, 0)
    dense = [
        code
        for code in model.operatorCodes
        if (code.builtinCode, code.version) == (schema.BuiltinOperator.FULLY_CONNECTED, PER_CHANNEL_DENSE)
    ]
    if not dense:
        return flatbuffer
    multiply = schema.OperatorCodeT()
    multiply.builtinCode = multiply.deprecatedBuiltinCode = schema.BuiltinOperator.MUL
    model.operatorCodes.append(multiply)
    graph = model.subgraphs[0]
    operators = []
    for operator in graph.operators:
        operators.append(operator)
        if model.operatorCodes[operator.opcodeIndex] in dense:
            operators.append(_take_out_scales(model, operator))
    graph.operators = operators
    dense[0].version = PER_TENSOR_DENSE
    builder = flatbuffers.Builder(len(flatbuffer))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _take_out_scales(model: Any, dense: Any) -> Any:
    tensors = model.subgraphs[0].tensors
    source, weights, bias = dense.inputs
    quantization = tensors[weights].quantization
    scales = np.array(quantization.scale, np.float32)
    quantization.scale, quantization.zeroPoint = [1.0], [0]
    if bias >= 0:
        bias = _constant(model, model.buffers[tensors[bias].buffer].data.view(np.float32) / scales)
    unscaled = copy.copy(tensors[dense.outputs[0]])
    unscaled.buffer = 0
    tensors.append(unscaled)

    scaling = schema.OperatorT()
    scaling.opcodeIndex = len(model.operatorCodes) - 1
    scaling.builtinOptionsType, scaling.builtinOptions = schema.BuiltinOptions.MulOptions, schema.MulOptionsT()
    scaling.builtinOptions.fusedActivationFunction = dense.builtinOptions.fusedActivationFunction
    scaling.outputs, dense.outputs = dense.outputs, [len(tensors) - 1]
    scaling.inputs = [*dense.outputs, _constant(model, scales)]
    dense.inputs, dense.builtinOptions.fusedActivationFunction = [source, weights, bias], 0
    return scaling


def _constant(model: Any, values: Floats) -> int:
    buffer, tensor = schema.BufferT(), schema.TensorT()
    buffer.data = values.view(np.uint8)
    tensor.shape, tensor.buffer, tensor.name = values.shape, len(model.buffers), b"scaled"
    model.buffers.append(buffer)
    model.subgraphs[0].tensors.append(tensor)
    return len(model.subgraphs[0].tensors) - 1
