"""The GitHub Action and the GitLab recipe: linted, and their scripts run on a real repository."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support import CHECKOUT, DECISIS, commit, git, write
from support.examples import FENCE
from support.records import nygard

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text(encoding="utf-8"))
PAGE = (CHECKOUT / "docs" / "pull-requests.md").read_text(encoding="utf-8")
RECIPES = {title: text for _, title, text in FENCE.findall(PAGE)}


@pytest.fixture
def branch():
    """A branch that rewrites an accepted record."""
    git("init")
    write("my adr/0001-a.md", nygard(1, "Access"))
    commit()
    write("my adr/0001-a.md", nygard(1, "Access", decision="Everyone gets cluster-admin."))
    return git("rev-parse", "HEAD").strip()


def bash(script, **variables):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_actionlint_passes_the_action_and_the_documented_workflow():
    if not shutil.which("actionlint") and not os.environ.get("CI"):
        pytest.skip("actionlint is not installed")
    git("init")
    shutil.copy(CHECKOUT / "action.yml", ".")
    documented = re.sub(r"OWNER/decisis@\w+", "./", RECIPES[".github/workflows/decisions.yml"])
    write(".github/workflows/documented.yml", documented)
    # actionlint reads an action's inputs but not its steps, so they are linted as a workflow's.
    inputs = {name: {"type": "string", **declared} for name, declared in ACTION["inputs"].items()}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    linted = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout + linted.stderr


@pytest.mark.parametrize(
    ("given", "code", "summary"),
    [
        ({}, 0, "- Decision edited: `0001-a` Access"),
        ({"STRICT": "true", "FAIL_ON_LOOSENING": "true"}, 1, "### Decisions: failed"),
        ({"SINCE": "$(touch run)"}, 2, "not checked"),
    ],
)
def test_the_action_gates_and_writes_the_summary(given, code, summary, branch, tmp_path):
    (tmp_path / "decisis").symlink_to(Path(DECISIS).parent.parent)
    files = {name: str(tmp_path / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    inputs = {"PATHS": "my adr\n", "SINCE": branch, "STRICT": "false", "FAIL_ON_LOOSENING": "false"}
    ran = bash(
        ACTION["runs"]["steps"][-1]["run"], RUNNER_TEMP=str(tmp_path), **files, **inputs | given
    )
    assert ran.returncode == code, ran.stderr
    written = Path(files["GITHUB_STEP_SUMMARY"]).read_text()
    assert summary in written
    comment = Path(files["GITHUB_OUTPUT"]).read_text().strip().removeprefix("comment-file=")
    assert Path(comment).read_text() == written
    assert ("::warning file=my adr/0001-a.md" in ran.stdout) == (code < 2)
    assert not Path("run").exists()


def test_the_gitlab_recipe_gates_and_leaves_its_reports(branch):
    job = yaml.safe_load(RECIPES[".gitlab-ci.yml"])["decisions"]
    path = f"{Path(DECISIS).parent}{os.pathsep}{os.environ['PATH']}"
    ran = bash("\n".join(job["script"]), PATH=path, CI_MERGE_REQUEST_DIFF_BASE_SHA=branch)
    assert ran.returncode == 1, ran.stderr
    assert "Decision edited" in Path(job["artifacts"]["paths"][0]).read_text()
    assert "<failure" in Path(job["artifacts"]["reports"]["junit"]).read_text()
