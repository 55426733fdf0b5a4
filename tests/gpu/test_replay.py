import subprocess

from tests.testing.programs import BUILD


def test_live_capture_of_the_real_traces_gives_the_device_time_of_their_import(data):
    """The test itself is replay_test.cpp, which ctest leaves out since it needs the data."""
    done = subprocess.run([BUILD / "gpu_tests", "[replay]"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "in 1 test case" in done.stdout
