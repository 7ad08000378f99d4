"""Stand-ins for Raspberry Pi OS cards, made and read with Debian's own FAT tools."""

import shutil
import subprocess

import pytest

COMMON = "console=serial0,115200 console=tty1 root=PARTUUID=35684e8a-02 rootfstype=ext4 fsck.repair=yes rootwait"
IMAGER_HOOK = " systemd.run=/boot/firstrun.sh systemd.run_success_action=reboot systemd.unit=kernel-command-line.target"
FIRSTRUN = """#!/bin/bash
set +e
echo chosen-in-imager >/etc/hostname
rm -f /boot/firstrun.sh
sed -i 's| systemd.run.*||g' /boot/cmdline.txt
exit 0
"""
BOOT_FILES = {
    "bookworm": {"cmdline.txt": f"{COMMON} quiet init=/usr/lib/raspberrypi-sys-mods/firstboot\n"},
    "trixie": {"cmdline.txt": f"{COMMON} resize ds=nocloud;i=rpi-imager-1\n", "user-data": "#cloud-config\n"},
}
BOOT_START = 4 * 2**20


def tool(*command, **options):
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, **options).stdout


def bootfs(folder, os_name="trixie", **changes):
    files = {"config.txt": "arm_64bit=1\n", "kernel8.img": "", "issue.txt": "Raspberry Pi reference 2025-11-24\n"}
    folder.mkdir(parents=True)
    for name, text in (files | BOOT_FILES[os_name] | changes).items():
        (folder / name).write_bytes(text.encode())
    return folder


def card_image(path, boot_folder, boot_mb=256, root_mb=8, root_folder=None):
    if not all(map(shutil.which, ("sfdisk", "mkfs.vfat", "mcopy"))):
        pytest.skip("fdisk, dosfstools and mtools are not installed")
    with path.open("wb") as file:
        file.truncate(BOOT_START + (boot_mb + root_mb) * 2**20)
    table = f"label: dos\nlabel-id: 0x35684e8a\n4MiB,{boot_mb}MiB,c\n{4 + boot_mb}MiB,,83\n"
    tool("sfdisk", "--quiet", path, input=table.encode())
    size = ("--offset", BOOT_START // 512, path, boot_mb * 1024)
    tool("mkfs.vfat", "-F", 32, "-s", 4 if boot_mb >= 256 else 1, "-n", "BOOTFS", *size, stderr=subprocess.DEVNULL)
    tool("mcopy", "-i", f"{path}@@{BOOT_START}", *boot_folder.iterdir(), "::")
    if root_folder:
        offset = f"offset={BOOT_START + boot_mb * 2**20}"
        tool("mke2fs", "-q", "-F", "-t", "ext4", "-d", root_folder, "-E", offset, path, f"{root_mb}M")
    return path


def boot_file(image, name):
    return tool("mtype", "-i", f"{image}@@{BOOT_START}", f"::{name}")
