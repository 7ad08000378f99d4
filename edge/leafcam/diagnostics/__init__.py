"""What `doctor` and `bench` find out about this machine."""
