"""The commands: each parses, calls and prints. They import what they need when they run, so that help is quick."""

import importlib
import pkgutil
import re
import signal
import sys

from intel.errors import InputError, IntelError


def main() -> None:
    from intel.cli.app import app, complain

    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    try:
        if re.search(r"[\ud800-\udfff]", "".join(sys.argv[1:])):
            raise InputError("An argument is not UTF-8 text.")
        # Left alone, SIGTERM would skip the `finally` blocks that end a command's children and wait for them.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        app(prog_name="intel")
    except IntelError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error.strerror or error}: {error.filename}" if error.filename else str(error))
        sys.exit(1)
