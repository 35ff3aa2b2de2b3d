"""`python -m howgood`."""

import sys

from howgood.cli import main

if __name__ == "__main__":
    sys.exit(main())
