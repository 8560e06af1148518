import subprocess
import sys

_PROGRAM = """
import sys
sys.modules["torch"] = None
from smt_postedit import Editor, PosteditError
print(Editor(["bill => bilge"]).correct("the bill pump").text)
try:
    Editor.train([("the bill pump", "the bilge pump")], engine="neural")
except PosteditError as error:
    print(error)
"""


def test_the_rest_works_and_the_engine_says_what_to_install():
    printed = subprocess.run([sys.executable, "-c", _PROGRAM], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("the bilge pump\n")
    assert "pip install '.[neural]' in the source folder." in printed
