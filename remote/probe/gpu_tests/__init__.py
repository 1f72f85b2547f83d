"""The built-in tests. Each runs in a process of its own for one GPU, started by `gpu_workers`."""
