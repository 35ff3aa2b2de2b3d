"""Install howgood[dev] beside this Python with uv, in a fraction of pip's time.

uv reads none of pip's settings, so this hands it those that say where packages come from.
"""

import ast
import os
import subprocess
import sys

UV = "uv==0.14.0"
PIP = [sys.executable, "-m", "pip"]
SHARED = ("index-url", "extra-index-url", "find-links", "constraint", "trusted-host")


def settings_of_pip():
    lines = subprocess.check_output([*PIP, "config", "list"], text=True).splitlines()
    listed = dict(line.split("=", 1) for line in lines)
    return {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # each overrides those before it
        for name, value in listed.items()
        if name.startswith(section)
    }


def main():
    subprocess.run([*PIP, "install", "--quiet", UV], check=True)
    settings, environment = settings_of_pip(), dict(os.environ)
    options = [f"--{name}={each}" for name in SHARED for each in settings.get(name, "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    for name, variables in (("cert", ["SSL_CERT_FILE"]), ("proxy", ["HTTP_PROXY", "HTTPS_PROXY"])):
        if name in settings:
            environment |= dict.fromkeys(variables, settings[name])
    options += ["--index-strategy=unsafe-best-match"]  # pip's rule: the best version of any index
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, *options, "--editable", ".[dev]"], env=environment, check=True)


if __name__ == "__main__":
    main()
