"""Commands that run on a device. Each module has `configure(parser)` and `run(options)`."""
