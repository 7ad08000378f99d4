import sys

if "leafcam.hardware.cameras.worker" in sys.orig_argv and sys.platform == "linux":
    import v4l2  # noqa: F401
