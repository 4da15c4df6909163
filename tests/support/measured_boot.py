"""Stands before boot.py in the tests' shims, whose Python skips `site` and so would not start coverage by itself."""

import os
import runpy
import sys

del sys.argv[0]
boot, import_path = sys.argv[:2]
sys.path += import_path.split(os.pathsep)

import coverage  # noqa: E402

repository = os.path.abspath(f"{__file__}/../../..")
measurement = coverage.Coverage(
    f"{repository}/.cache/coverage/data", data_suffix=True, auto_data=True, config_file=f"{repository}/pyproject.toml"
)
measurement.start()
runpy.run_path(boot, run_name="__main__")
