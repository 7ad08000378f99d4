"""The real installer under real systemd, in an x86 machine with a simulated radio and no network: make test-boot"""

import json
import shutil
import subprocess
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from cards import COMMON, FIRSTRUN, IMAGER_HOOK, boot_file, bootfs, card_image
from emulated.debian import debian_tree
from helpers import leaf
from leafcam.bundle.archive import read_bundle, write_bundle
from leafcam_deploy.flashing import Order, flash
from leafcam_deploy.partitions import opened_image

PACKAGES = (
    "linux-image-amd64,systemd-sysv,udev,dbus,polkitd,python3,libstdc++6,dosfstools,e2fsprogs,"
    "network-manager,wpasupplicant,dnsmasq-base,nftables,iw,wireless-regdb"
)
SYSTEM_FILES = {
    "etc/fstab": "PARTUUID=35684e8a-01 /boot/firmware vfat defaults 0 2\nPARTUUID=35684e8a-02 / ext4 defaults 0 1\n",
    "etc/modules-load.d/radio.conf": "mac80211_hwsim\n",
    "etc/modprobe.d/radio.conf": "options mac80211_hwsim radios=1\n",
    "var/lib/NetworkManager/NetworkManager.state": "[main]\nWirelessEnabled=false\n",  # as Pi OS ships
    "etc/systemd/system/multi-user.target.d/probe.conf": "[Unit]\nWants=probe.service\n",
    "etc/systemd/system/probe.service": "[Service]\nExecStart=python3 /probe/probe.py\nStandardOutput=kmsg+console\n",
    "probe/probe.py": Path(__file__).with_name("probe.py").read_text(),
}


@pytest.fixture(scope="module")
def system():
    tree = debian_tree("machine", "trixie", PACKAGES, "--variant=apt")
    (tree / "boot/firmware").mkdir(exist_ok=True)
    for name, text in SYSTEM_FILES.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    leaf(3).save(tree / "probe/leaf.jpg", quality=92)
    return tree


def flash_card(image, bundle):
    with opened_image(image, image, "r+b") as partition:
        return flash(Order(bundle, "IN", "trixie", {"gps": "off"}, machine="x86_64"), partition, image)


def boot(system, image, cut_power_at=None):
    """Start the card as the Pi's firmware would, with its own cmdline.txt, and return the console's text."""
    options = f"{boot_file(image, 'cmdline.txt').decode().strip()} console=ttyS0 quiet mitigations=off"
    command = [
        *("qemu-system-x86_64", "-machine", "q35", "-cpu", "Nehalem", "-m", "1024", "-nic", "none", "-no-reboot"),
        *("-display", "none", "-serial", "stdio", "-drive", f"file={image},format=raw,if=virtio"),
        *("-kernel", system / "vmlinuz", "-initrd", system / "initrd.img", "-append", options),
    ]
    console = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, errors="replace") as machine:
        deadline = threading.Timer(1500, machine.kill)
        deadline.start()
        for line in machine.stdout:
            console.append(line)
            print(line, end="", flush=True)
            if cut_power_at and cut_power_at in line:
                threading.Timer(4, machine.kill).start()
        deadline.cancel()
    return "".join(console)


def probed(console):
    assert "may not power off" not in console
    return json.JSONDecoder().raw_decode(console.split("PROBE ")[1])[0]


def test_a_card_from_a_power_cut_in_mid_install_to_an_update(system, lite, identifier, second_bundle, tmp_path):
    files = bootfs(tmp_path / "files", **{"cmdline.txt": COMMON})
    image = card_image(tmp_path / "card.img", files, root_mb=2000, root_folder=system)
    network = flash_card(image, lite.bundle).keys.network
    console = boot(system, image, cut_power_at="Checking and unpacking")
    assert "Checking and unpacking" in console and "Running the self-test" not in console

    seen = probed(boot(system, image))
    assert (seen["model"], seen["best"], seen["records"]) == (identifier.model.id, ["Tomato", "leaf spot"], 1)
    assert (seen["without_key"], seen["user"], seen["has_flashed_key"]) == (401, "leafcam", True)
    assert "type AP" in seen["radio"] and f"ssid {network}" in seen["radio"]
    log = boot_file(image, "leafcam-install.log")
    assert b"OK: The app is running" in log and "channel 6 " in seen["radio"]
    assert b"passes its self-test" in boot_file(image, "leafcam-report.txt")
    assert boot_file(image, "cmdline.txt").decode() == f"{COMMON} cfg80211.ieee80211_regdom=IN\n"

    assert probed(boot(system, image))["records"] == 2
    assert boot_file(image, "leafcam-install.log") == log

    bundle = read_bundle(second_bundle)
    wrong = {name: -each if name.startswith("features/") else each for name, each in bundle.known_answer.items()}
    write_bundle(replace(bundle, known_answer=wrong), tmp_path / "wrong.leafcam")
    flash_card(image, tmp_path / "wrong.leafcam")
    assert probed(boot(system, image))["model"] == identifier.model.id
    assert b"FAILED: The network mobilenet fails its self-test" in boot_file(image, "leafcam-install.log")

    assert flash_card(image, second_bundle).keys.network == network
    seen = probed(boot(system, image))
    assert (seen["model"], seen["records"]) == (bundle.model.id, 4)
    image.unlink()


def test_a_card_with_imagers_own_script(system, lite, tmp_path):
    # Both files as Bookworm's initramfs leaves them.
    script, hook = (text.replace("/boot/", "/boot/firmware/") for text in (FIRSTRUN, IMAGER_HOOK))
    files = bootfs(tmp_path / "files", **{"cmdline.txt": COMMON + hook, "firstrun.sh": script})
    image = card_image(tmp_path / "card.img", files, root_mb=2000, root_folder=system)
    flash_card(image, lite.bundle)
    boot(system, image)
    seen = probed(boot(system, image))
    assert (seen["hostname"], seen["records"]) == ("chosen-in-imager", 1)
    shutil.rmtree(tmp_path)
