"""The parts of stepbench.pytest_plugin."""
