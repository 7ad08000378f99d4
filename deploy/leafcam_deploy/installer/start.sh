#!/bin/sh
# Whatever stops the installer, a damaged copy of itself too, must reach the log.
cd /boot/firmware/leafcam && exec python3 -B -m installer "$@" 2>>../leafcam-install.log
