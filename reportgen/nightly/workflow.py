"""The nightly job as a GitHub Actions workflow."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from reportgen.errors import InputError
from reportgen.nightly.history import HISTORY_FILE
from reportgen.nightly.schedule import Job, job_name

# Paths reach the shell only through the environment, and every value is a JSON string, which YAML reads.
_WORKFLOW = Template("""\
name: $title

on:
  schedule:
    - cron: "$time" # UTC
  workflow_dispatch:

permissions:
  contents: write # to keep the history on a branch of its own

concurrency:
  group: $key

jobs:
  report:
    runs-on: ubuntu-latest
    env:
      HISTORY_BRANCH: refs/heads/$key-history
      HISTORY: $history
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"$java
      - name: Install reportgen
        env:
          SOURCE: $source
        run: |
          sudo apt-get update
          sudo apt-get install --yes libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          pip install "reportgen[$extras] @ $${SOURCE:?Set the variable REPORTGEN_SOURCE to git+URL}"
      - name: Restore the earlier documents, unless the cache has expired
        uses: actions/cache/restore@v5
        with:
          path: $out
          key: $key-$${{ github.run_id }}-$${{ github.run_attempt }}
          restore-keys: $key-
      - name: Restore the history
        id: restore
        shell: bash
        run: |
          found=$$(git ls-remote origin "$$HISTORY_BRANCH")
          if [ -n "$$found" ]; then
            git fetch origin "$$HISTORY_BRANCH"
            mkdir -p "$$(dirname "$$HISTORY")"
            git show FETCH_HEAD:history.sqlite.gz | gunzip > "$$HISTORY"
          fi
      - name: Write the reports
        id: reports
        env:
          REPORTGEN_CONFIG: $config$secrets
        run: reportgen run "./$$REPORTGEN_CONFIG"
      - name: Keep the history, also after a failed gate
        id: keep
        if: $${{ !cancelled() && steps.reports.outcome != 'skipped' }}
        shell: bash
        run: |
          blob=$$(gzip < "$$HISTORY" | git hash-object -w --stdin)
          tree=$$(printf '100644 blob %s\\thistory.sqlite.gz\\n' "$$blob" | git mktree)
          commit=$$(git -c user.name=reportgen -c user.email= commit-tree -m "Keep the history" "$$tree")
          git push --force origin "$$commit:$$HISTORY_BRANCH"
      - name: Keep the documents
        if: $${{ !cancelled() && steps.reports.outcome != 'skipped' }}
        uses: actions/cache/save@v5
        with:
          path: $out
          key: $key-$${{ github.run_id }}-$${{ github.run_attempt }}
      - name: Publish the reports, with a copy of the history
        if: $${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: $out
          include-hidden-files: true
          retention-days: 14
""")

_JAVA = """
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"\
"""


def github_workflow(job: Job) -> dict[str, str]:
    """The workflow, by file name."""
    root = next((folder for folder in job.config.parents if (folder / ".git").exists()), job.config.parent)
    config, out = _within(root, job.config), _within(root, job.out)
    key = job_name(Path(config))
    text = _WORKFLOW.substitute(
        title=_text(f"Nightly report ({config})"),
        time=job.cron_time,
        extras=",".join(job.extras),
        java=_JAVA if "spark" in job.extras else "",
        key=key,
        source=_text(_source(root)),
        out=_text(re.sub(r"[*?\[]|^[!#~]", _literal, out)),
        history=_text(f"./{out}/{HISTORY_FILE}"),
        config=_text(config),
        secrets="".join(f"\n          {name}: ${{{{ secrets.{name} }}}}" for name in job.variables),
    )
    return {f"{key}.yml": text}


def _literal(special: re.Match[str]) -> str:
    """The actions read a path as a glob, and its first character may negate it or make it a comment."""
    return f"[{special[0]}]" if special[0] in "*?[" else f"./{special[0]}"


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _within(root: Path, path: Path) -> str:
    if root not in path.parents:
        raise InputError(f"A workflow can reach only what is inside the repository {root}, and not {path}.")
    relative = path.relative_to(root).as_posix()
    if "${{" in relative:
        raise InputError(f"GitHub would read the path {relative!r} as an expression. Rename it.")
    return relative


def _source(root: Path) -> str:
    """Where this reportgen came from (PEP 610). Its bare name would fetch whatever an index has by it."""
    origin = json.loads(distribution("reportgen").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and not origin["url"].startswith("file:"):
        return f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    if origin.get("url") == root.as_uri():
        return "file://${{ github.workspace }}"
    return "${{ vars.REPORTGEN_SOURCE }}"
