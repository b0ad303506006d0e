import sys
from pathlib import Path

if __name__ == "__main__":
    # Run as a folder, Python would look for modules in this one and not among the benchmarks.
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from reading.command import main

    main(prog_name="python benchmarks/reading")
