import time


def wait_for(condition, timeout_s=30, explain=None):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(explain() if explain else f"still false after {timeout_s} s")
        time.sleep(0.05)
    return value
