"""The `handrail` command as a user starts it, apart from the settings of whoever runs the tests."""

import os
import signal
import subprocess
import sys
import time

import httpx

COMMAND = (sys.executable, "-m", "handrail")


def _environment(env):
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith("HANDRAIL_") or k == "HANDRAIL_CACHE"
    }
    alike_everywhere = {"HANDRAIL_HOME": os.devnull, "HANDRAIL_MODELS__DEVICE": "cpu"}
    return inherited | alike_everywhere | {name: str(value) for name, value in env.items()}


def handrail(*arguments, env, timeout=300):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=_environment(env), capture_output=True, text=True, timeout=timeout)


class Process:
    """Runs in the background, with stdout and stderr added to the file `log`."""

    def __init__(self, *arguments, env, log, command=COMMAND):
        self.arguments, self.log = [*command, *map(str, arguments)], log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                self.arguments,
                env=_environment(env),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def output(self):
        return self.log.read_text()

    def running(self):
        return self.popen.poll() is None

    def until(self, condition, seconds=300, pause=0.2):
        """Fails at once, with the log, if the process ends first."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert self.running() and time.monotonic() < deadline, self.output()[-3000:]
            time.sleep(pause)
        return value

    def stop(self, number=signal.SIGTERM):
        """Signals its whole group, as a terminal does. Returns the exit status."""
        if self.running():
            os.killpg(self.popen.pid, number)
        try:
            return self.popen.wait(90)
        finally:
            self.popen.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


_client = httpx.Client(trust_env=False, timeout=10)


def answers(url):
    """The body, as a true value, if the address answers 200."""
    try:
        response = _client.get(url)
    except httpx.TransportError:
        return None
    return (response.text or "OK") if response.status_code == 200 else None
