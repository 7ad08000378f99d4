"""Runs in the emulated machine at each boot. It uses the app as a phone would, prints what it saw and powers off."""

import json
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

KEYS = json.loads(Path("/boot/firmware/leafcam/keys.json").read_bytes())
CREDENTIALS = Path("/var/lib/leafcam/credentials")  # The unit renews the flashed certificate to add its own name.


def output(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout.strip()


def ask(path, body=None, key=KEYS["access_key"]):
    headers = {"Authorization": f"Bearer {key}", "X-Leafcam": "1"}
    request = urllib.request.Request(f"https://10.42.0.1:8443/api/{path}", body, headers)
    try:
        return json.load(
            urllib.request.urlopen(request, context=ssl.create_default_context(cafile=CREDENTIALS / "certificate.pem"))
        )
    except urllib.error.HTTPError as error:
        return error.code


def wait(command, seconds=600):
    deadline = time.monotonic() + seconds
    while not output(command) and time.monotonic() < deadline:
        time.sleep(2)


try:
    wait("systemctl is-system-running | grep -E 'running|degraded'")
    wait("systemctl is-active leafcam-install | grep -E 'inactive|failed'")
    wait("nmcli --get-values GENERAL.STATE connection show leafcam-hotspot | grep -x activated", 60)
    seen = {
        "model": ask("status")["model"]["id"],
        "without_key": ask("status", key="wrong"),
        "best": ask("upload", Path("/probe/leaf.jpg").read_bytes())["best"],
        "records": len(ask("records")["records"]),
        "user": output("stat --format %U /proc/$(systemctl show --value --property MainPID leafcam)"),
        "radio": output("iw dev wlan0 info"),
        "has_flashed_key": (CREDENTIALS / "private-key.pem").read_text() == KEYS["private_key"],
        "hostname": Path("/etc/hostname").read_text().strip(),
    }
    print(f"PROBE {json.dumps(seen)}", flush=True)
    output("runuser -u leafcam -- systemctl --no-ask-password poweroff")
    time.sleep(120)
    print("The app's user may not power off.", flush=True)
finally:
    print(output("journalctl --boot --lines 60 --unit 'leafcam*' --unit NetworkManager"), flush=True)
    output("systemctl poweroff")
