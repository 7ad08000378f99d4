"""A stand-in for rpicam-still and rpicam-vid."""

import sys
import time

import scene

program, *arguments = sys.argv[1:]
scene.log(arguments)


def option(name):
    return arguments[arguments.index(name) + 1]


if "--list-cameras" in arguments:
    width, height = scene.frame().size
    print("No cameras available!" if scene.fault() == "unplugged" else f"0 : imx708 [{width}x{height} 10-bit RGGB]")
    sys.exit()
for index in range(3 if program == "still" else 100):
    if scene.fault() == "hung":
        time.sleep(600)
    if scene.fault() in ("busy", "unplugged"):
        sys.exit("ERROR: *** failed to acquire camera ***")
    if program == "still":
        scene.frame(shaken=index != 1 or "--autofocus-on-capture" not in arguments).save(
            option("--output") % index, quality=93
        )
    else:
        scene.frame((int(option("--width")), int(option("--height")))).save(sys.stdout.buffer, "JPEG")
        sys.stdout.flush()
        time.sleep(0.1)
