PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test test-picamera2 lint browser

demo: $(READY)
	$(BIN)/leafcam demo

test: lint browser
	$(BIN)/pytest

test-picamera2: $(READY)
	tests/picamera2/run.sh

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pages are tested in Chromium: the system's, Debian's where we may install it, or Playwright's own.
browser: $(READY)
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install chromium; fi

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[workstation,dev]"
	touch $@
