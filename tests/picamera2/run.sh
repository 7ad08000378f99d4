#!/usr/bin/env bash
# Run the picamera2 driver against the real library and libcamera's virtual camera. Needs Debian and root.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
tree=$repository/build/picamera2

if [ ! -e "$tree/ready" ]; then
    mirror=$(apt-get indextargets --format '$(REPO_URI)' | grep -m1 '/debian/$')
    rm -rf "$tree"
    mkdir -p "$tree"
    # Trixie's own libcamera aborts on a virtual camera.
    mmdebstrap --variant=apt \
        --include=python3,python3-numpy,python3-pil,python3-av,python3-prctl,python3-piexif \
        --include=python3-jsonschema,python3-tqdm,python3-libarchive-c \
        --include=python3-libcamera/trixie-backports,libcamera-ipa/trixie-backports \
        trixie "$tree" "deb $mirror trixie main" "deb $mirror trixie-backports main"
    "$repository/.venv/bin/pip" install --quiet --no-deps --python-version 3.13 --only-binary simplejpeg,picamera2 \
        --target "$tree/opt/python" picamera2==0.3.38 simplejpeg videodev2 pidng
    touch "$tree/ready"
fi

rm -rf "$tree/opt/leafcam"
mkdir -p "$tree/opt/leafcam"
cp -r "$repository/edge/leafcam" "$repository"/tests/picamera2/*.py "$tree/opt/leafcam"
chroot "$tree" env PYTHONPATH=/opt/leafcam:/opt/python LIBCAMERA_LOG_LEVELS='*:ERROR' python3 /opt/leafcam/check.py
