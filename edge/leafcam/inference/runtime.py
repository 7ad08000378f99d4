"""Run a TFLite network on LiteRT or tflite-runtime; both use XNNPACK by default."""

import contextlib
import importlib
import os
import threading
from functools import cached_property
from typing import Any

import numpy as np

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.errors import LeafcamError, ModelError
from leafcam.base.terminal import native_logs_hidden
from leafcam.imaging.framing import network_input
from leafcam.model.extractor import Cells

RUNTIMES = ("ai_edge_litert", "tflite_runtime")
# The converter keeps no output names, but the outputs differ in rank.
FEATURES, ATTENTION, CELLS = 2, 3, 4


def interpreter_class() -> Any:
    for runtime in RUNTIMES:
        with contextlib.suppress(ImportError):
            return importlib.import_module(f"{runtime}.interpreter").Interpreter
    raise LeafcamError("No TFLite runtime is installed", "Run: pip install ai-edge-litert")


def runtime_name() -> str:
    return str(interpreter_class().__module__.partition(".")[0])


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(wanted: int | None) -> int:
    if wanted is not None and wanted < 1:
        raise LeafcamError(f"Cannot run on {wanted} threads", "Ask for 1 or more")
    return min(wanted or core_count(), core_count())


class LiteNetwork:
    view = staticmethod(network_input)

    def __init__(self, name: str, size: int, flatbuffer: bytes, threads: int | None = None) -> None:
        self.size = size
        self._name = name
        self._flatbuffer = flatbuffer
        self._threads = thread_count(threads)
        self._lock = threading.Lock()

    def features(self, view: Pixels) -> Floats:
        with self._lock:
            self._invoke(view)
            return self._output(FEATURES)

    def cells(self, view: Pixels) -> Cells:
        with self._lock:
            self._invoke(view)
            return Cells(self._output(CELLS), self._output(ATTENTION) if ATTENTION in self._outputs else None)

    @cached_property
    def interpreter(self) -> Any:
        """Made on first use, so that a second stage that is never called takes no memory."""
        runtime = interpreter_class()
        try:
            with native_logs_hidden():
                interpreter = runtime(model_content=self._flatbuffer, num_threads=self._threads)
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            detail = str(error).partition("\n")[0]
            raise ModelError(
                f"{runtime_name()} cannot load the network {self._name} ({detail})",
                "Install the newest ai-edge-litert, or convert the model again with --runtime tflite-runtime",
            ) from None
        return interpreter

    @cached_property
    def _input(self) -> Any:
        return self.interpreter.get_input_details()[0]

    @cached_property
    def _outputs(self) -> dict[int, Any]:
        return {len(output["shape"]): output for output in self.interpreter.get_output_details()}

    def _invoke(self, view: Pixels) -> None:
        # A full-int8 network takes the pixels as they are; the others take them as floats.
        self.interpreter.set_tensor(self._input["index"], view[None].astype(self._input["dtype"], copy=False))
        self.interpreter.invoke()

    def _output(self, rank: int) -> Floats:
        output = self._outputs[rank]
        values: Floats = self.interpreter.get_tensor(output["index"])[0].astype(np.float32, copy=False)
        scale, zero = output["quantization"]
        return (values - zero) * np.float32(scale) if scale else values
