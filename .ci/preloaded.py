"""Run conformance cases without importing howgood again for each, which is most of their time.

    python .ci/preloaded.py RUNNER [AREA...]

The `howgood` command imports `howgood.cli` and calls `main`. This imports it once, and forks for
each command that the runner gives. So each still has its own process, folder, streams and status.
"""

import json
import os
import select
import signal
import socket
import sys


def call(address, *arguments):
    """Stand in for the command."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([os.getcwd(), arguments]).encode() + b"\n")
        status = server.recv(1)
    return status[0] if status else "The command ended without a status."


def answer(caller):
    """Returns only in a new process, which is ready to be the caller's command."""
    _, streams, *_ = socket.recv_fds(caller, 1, 3)
    with caller.makefile() as lines:
        folder, arguments = json.loads(lines.readline())
    ended, running = os.pipe()
    if command := os.fork():
        os.close(running)
        if caller in select.select([caller, ended], [], [])[0]:  # the runner has given up on it
            os.kill(command, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
        try:
            caller.send(bytes([status if status >= 0 else 128 - status]))
        finally:
            os._exit(0)
    caller.close()
    os.chdir(folder)
    sys.argv = ["howgood", *arguments]
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        old = getattr(sys, name)  # it remembers what kind of file it was opened on
        new = os.fdopen(number, old.mode, encoding=old.encoding, errors=old.errors, closefd=False)
        setattr(sys, name, new)


def serve(runner, *areas):
    import gc  # these are here so that `call` starts quickly
    import shlex
    import shutil
    import subprocess
    import tempfile

    import clevercsv  # noqa: F401 (most cases would import it)

    from howgood.cli import main

    gc.freeze()
    folder = tempfile.mkdtemp()
    address = os.path.join(folder, "socket")
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        server.settimeout(0.1)
        command = shlex.join([sys.executable, "-IS", os.path.abspath(__file__), "--call", address])
        cases = subprocess.Popen([runner, "--command", command, *areas])
        while cases.poll() is None:
            try:
                caller, _ = server.accept()
            except TimeoutError:
                continue
            if not os.fork():
                server.close()
                answer(caller)
                return main()
            caller.close()
    shutil.rmtree(folder)
    return cases.returncode


if __name__ == "__main__":
    sys.exit(call(*sys.argv[2:]) if sys.argv[1] == "--call" else serve(*sys.argv[1:]))
