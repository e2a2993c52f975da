import subprocess
import sys

SCRIPT = """
import sys
from samehand.pipeline import __main__ as program

def main():
    import apache_beam
    assert "pandas" not in sys.modules
    import pandas
    return 7

program.main = main
sys.exit(program.run())
"""


def test_the_program_imports_beam_without_pandas_and_a_method_may_still_import_it():
    assert subprocess.run([sys.executable, "-c", SCRIPT], check=False).returncode == 7
