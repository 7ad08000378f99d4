from types import SimpleNamespace

controls = SimpleNamespace(
    AfModeEnum=SimpleNamespace(Continuous="continuous"), AfRangeEnum=SimpleNamespace(Full="full")
)
