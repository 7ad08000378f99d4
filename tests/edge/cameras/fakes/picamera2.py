"""A stand-in for picamera2 that can be made to fail, and swaps the pixel format unasked."""

import time

import numpy as np
import scene


class Picamera2:
    def __init__(self):
        if scene.fault() == "busy":
            raise RuntimeError("Camera __init__ sequence did not complete.") from RuntimeError(
                "Device or resource busy"
            )
        print("Libraries write to stdout.")
        self.sensor_resolution = scene.frame().size
        self.camera_controls = {} if scene.fault() == "fixed focus" else {"AfMode": (), "AfRange": ()}

    @staticmethod
    def global_camera_info():
        return [] if scene.fault() == "unplugged" else [{}]

    def create_preview_configuration(self, main, controls, queue=True, raw=None):
        assert set(controls) <= set(self.camera_controls) and not queue
        scene.log(controls)
        return {"main": {"size": self.sensor_resolution, **main, "format": "XRGB8888"}}

    create_still_configuration = create_preview_configuration

    def configure(self, configuration, wait=None):
        self._configuration, self._frames = configuration, 0

    switch_mode = configure

    def camera_configuration(self):
        return self._configuration

    def capture_array(self, name, wait):
        if scene.fault() == "hung":
            time.sleep(600)
        if scene.fault() == "unplugged":
            raise TimeoutError
        self._frames += 1
        size = self._configuration[name]["size"]
        image = scene.frame(size, shaken=size == self.sensor_resolution and self._frames != 2)
        return np.asarray(image.convert("RGBA"))[..., [2, 1, 0, 3]]

    def start(self):
        scene.log("start")

    def cancel_all_and_flush(self):
        scene.log("cancel")
