"""The commands of docs/deployment.md, as far as they go without a cluster."""

import re
import shlex
import subprocess

import yaml

from tests.docs.reference import DOCS
from tests.docs.test_manual import ROOT, blocks, run
from tests.k8s.tools import tool
from tests.support.processes import handrail

PAGE = DOCS / "deployment.md"


def test_one_machine_is_set_up_as_written(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "handrail.toml").write_text(blocks(PAGE, "toml")[0])
    printed = run(blocks(PAGE, "sh")[0], tmp_path)
    assert f"The home is {tmp_path / 'home'}" in printed and "/accounts/link/" in printed
    assert "The push API takes posts" in printed and "paging.chain" not in printed
    assert (tmp_path / "home" / "keys.json").exists()


def test_doctor_names_a_misspelt_variable_and_an_address_that_would_stop_the_start(tmp_path):
    variables = {"HOME": tmp_path, "MODELS__EN": "absent", "DATABSE_URL": "marker", "PAGING__CHAIN": "marker"}
    printed = handrail("doctor", env={f"HANDRAIL_{name}": value for name, value in variables.items()}).stdout
    assert re.search(r"^warning +settings +No setting is named HANDRAIL_DATABSE_URL:", printed, re.MULTILINE)
    assert re.search(r"^fault +paging +Step 1 of paging.chain", printed, re.MULTILINE)
    assert "marker" not in printed


def test_each_install_renders_the_objects_that_the_manual_names(tmp_path):
    script = "".join(blocks(PAGE, "sh")).replace("\\\n", " ").replace("REPOSITORY", "handrail")
    installs = re.findall(r"^helm install (.*)", script, re.MULTILINE)
    manual = PAGE.read_text() + (DOCS / "runbook.md").read_text()
    named = set(re.findall(r"\b(deploy|job|service)/(handrail-[a-z]+)", manual))
    assert installs and named
    (tmp_path / "values.yaml").write_text(blocks(PAGE, "yaml")[0])
    for install in installs:
        command = [tool("helm"), "template", *shlex.split(install), "-f", tmp_path / "values.yaml"]
        done = subprocess.run(command, cwd=ROOT, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        made = [each for each in yaml.load_all(done.stdout, yaml.CSafeLoader) if each]
        assert named <= {
            (each["kind"].lower().removesuffix("ment"), each["metadata"]["name"]) for each in made
        }
