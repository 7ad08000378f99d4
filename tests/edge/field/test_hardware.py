"""Where the app meets a real network, board and clock."""

import contextlib
import io
import os
import socket
import ssl
import sys
import threading
import urllib.request
from datetime import UTC, datetime, timedelta
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlsplit

import gpiozero
import pytest
from cryptography import x509
from gpiozero.pins.mock import MockFactory
from PIL import Image

from helpers import RELEASED, field_app, jpeg, leaf, leafcam, wait_for
from leafcam.base import certificates, memory
from leafcam.base.certificates import fingerprint, new_certificate, new_private_key, renewed
from leafcam.base.errors import PhotoError
from leafcam.hardware import button, gps
from leafcam.hardware.clock import Clock
from leafcam.hardware.locator import Locator
from leafcam.imaging.photos import load_photo

BUNDLE = RELEASED / "forest.leafcam"
TODAY = datetime(2027, 3, 4, tzinfo=UTC)
KEY = new_private_key()


def facts(pem):
    certificate = x509.load_pem_x509_certificate(pem.encode())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return certificate.not_valid_before_utc, certificate.not_valid_after_utc, {str(name.value) for name in names}


def test_silent_and_half_spoken_connections_hold_nobody_up(frames, tmp_path):
    with field_app(BUNDLE, tmp_path, f"files:{frames}", "--host", "0.0.0.0") as (_, printed):
        port = urlsplit(printed).port
        with contextlib.ExitStack() as stack:
            for index in range(30):
                silent = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                silent.sendall(b"\x16\x03\x01\x02\x00\x01" * (index % 2))
            trust = ssl.create_default_context(cafile=tmp_path / "credentials/certificate.pem")
            assert urllib.request.urlopen(f"https://127.0.0.1:{port}/", context=trust, timeout=15).status == 200
            silent.setblocking(False)
            with pytest.raises(BlockingIOError):  # The answer did not wait for these to be dropped.
                silent.recv(1)
        with socket.create_connection(("127.0.0.1", port)) as plain:
            plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
            assert b"https://" in plain.recv(200)
    assert f"{socket.gethostname().lower()}.local" in facts((tmp_path / "credentials/certificate.pem").read_text())[2]


def test_a_certificate_meets_apples_rules():
    pem = new_certificate(KEY, ["pi.local", "10.42.0.1"], TODAY)
    start, end, names = facts(pem)
    assert start < TODAY and end - start < timedelta(days=825) and names == {"pi.local", "10.42.0.1"}
    usage = x509.load_pem_x509_certificate(pem.encode()).extensions.get_extension_for_class(x509.ExtendedKeyUsage)
    assert [each.dotted_string for each in usage.value] == ["1.3.6.1.5.5.7.3.1"]


@pytest.mark.parametrize("year", [1970, 2025, 2099])
def test_only_a_trusted_clock_moves_a_certificates_dates(year):
    wrong, names = TODAY.replace(year=year), ["pi.local"]
    good = new_certificate(KEY, names, TODAY)
    assert renewed(good, KEY, names, wrong, trusted=False) == good == renewed(good, KEY, names, TODAY, trusted=True)
    moved = renewed(good, KEY, ["192.168.1.5"], wrong, trusted=False)
    assert facts(moved) == (*facts(good)[:2], {"pi.local", "192.168.1.5"})
    made_at_a_wrong_date = new_certificate(KEY, names, wrong.replace(month=1))
    assert facts(renewed(made_at_a_wrong_date, KEY, names, TODAY, trusted=True)) == facts(good)


def test_a_certificate_that_lives_too_long_is_replaced_under_the_same_key(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(certificates, "LIFE", timedelta(days=7300))
        old = new_certificate(KEY, ["localhost"], TODAY)
    new = renewed(old, KEY, ["localhost"], TODAY, trusted=False)
    assert facts(new)[1] < TODAY + timedelta(days=825)
    assert (
        len({x509.load_pem_x509_certificate(each.encode()).public_key().public_numbers() for each in (old, new)}) == 1
    )
    assert fingerprint(KEY) != fingerprint(new_private_key())


@pytest.mark.parametrize("number", [0, 4, 15])
def test_the_header_of_a_pi_5_is_found_by_its_label(number, tmp_path, monkeypatch):
    for chip in (number, 10, 11):
        (tmp_path / f"gpiochip{chip}").touch()
    lgpio = SimpleNamespace(
        error=OSError,
        gpiochip_open=lambda chip: chip,
        gpiochip_close=lambda _: None,
        gpio_get_chip_info=lambda chip: [0, 54, f"gpiochip{chip}", "pinctrl-rp1" if chip == number else "gpio-brcmstb"],
    )
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    monkeypatch.setattr(button, "DEVICES", tmp_path)
    assert button.header_chip() == number


def test_a_button_that_fails_shows_on_status_and_the_app_runs(frames, tmp_path):
    with field_app(BUNDLE, tmp_path, f"files:{frames}", "--button", 99) as (_, url):
        assert b"The button on pin 99 cannot be used" in urllib.request.urlopen(f"{url}api/status").read()


def test_a_button_works_without_its_led(monkeypatch):
    with contextlib.closing(MockFactory()) as pins:
        monkeypatch.setattr(gpiozero.Device, "pin_factory", pins)
        stop = threading.Event()
        shutter = button.ShutterButton(lambda: stop.set() or "identified", 17, 17)
        pins.pin(17).drive_low()
        shutter.serve(stop)
    assert ["The LED on pin 17" in problem for problem in shutter.problems] == [True]


def test_a_receiver_at_another_baud_rate_names_the_setting(monkeypatch):
    monkeypatch.setattr(gps, "UNREADABLE_SECONDS", 0.2)
    (receiver, port), stop = os.openpty(), threading.Event()
    follower = gps.Gps(f"serial:{os.ttyname(port)}", Locator(), Clock())
    threading.Thread(target=partial(follower.follow, stop), daemon=True).start()
    wait_for(lambda: os.write(receiver, b"\x60\x86\x7e\x98\xf8" * 10) and "unreadable" in follower.state)
    stop.set()
    assert follower.state.endswith(f"--gps serial:{os.ttyname(port)}:4800")
    os.close(receiver)
    os.close(port)


def test_a_photo_that_would_not_fit_in_memory_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    (tmp_path / "meminfo").write_text("MemAvailable:   90000 kB\n")
    monkeypatch.setattr(memory, "MEMINFO", tmp_path / "meminfo")
    large, png = Image.new("RGB", (4000, 3000)), io.BytesIO()
    large.save(png, "PNG", compress_level=1)
    assert min(load_photo(jpeg(large)).size) >= 640 and load_photo(jpeg(leaf(), progressive=True))
    for content in (png.getvalue()[:5000], jpeg(large, progressive=True)):
        with pytest.raises(PhotoError, match=r"12 megapixels needs .* ordinary JPEG"):
            load_photo(content)


def test_the_doctors_report_holds_no_key_or_place(frames, tmp_path, monkeypatch):
    log = (
        "Open https://pi/#key=abc23 at -9.51234, 76.25001 with k7mq2xw9hjp4r8tz in /home/someone/x; the camera is busy"
    )
    (tmp_path / "journalctl").write_text(f"#!/bin/sh\necho '{log}'\n")
    (tmp_path / "journalctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    options = (
        "doctor",
        "--model",
        BUNDLE,
        "--camera",
        f"files:{frames}",
        "--gps",
        "off",
        "--data",
        tmp_path,
        "--report",
    )
    leafcam(*options, tmp_path / "report.txt")
    report = (tmp_path / "report.txt").read_text()
    assert all(each in report for each in ("the camera is busy", "passes its self-test", "It took", "## Radio rules"))
    assert not [each for each in ("abc23", "9.51", "76.25", "k7mq", "someone") if each in report]
    leafcam(*options, tmp_path / "journalctl", status=1)
    assert log in (tmp_path / "journalctl").read_text()
