"""The `weir` command, which is the same program as that of a C++ build."""
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    os.execv(os.path.join(os.path.dirname(__file__), "weir"), ["weir", *sys.argv[1:]])


if __name__ == "__main__":
    main()
