"""Real cases of the reference sample: fast against full runs, what is fetched, and what scoring costs."""

import hashlib
import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from measure import Cost, Rig, expect, reference_data

Case = dict[str, Any]

# The sample's Python cases in Bandit's families, with the smallest trees first.
PYTHON = [
    *["CVE-2024-22203", "CVE-2024-5547", "CVE-2021-34363", "CVE-2022-3174", "CVE-2014-4301", "CVE-2024-32023"],
    *["CVE-2024-32025", "CVE-2024-32024", "CVE-2022-4720", "CVE-2021-21330", "CVE-2023-49082", "CVE-2024-23334"],
]
# Reports nothing, and adds up the bytes of Python that it is given.
COUNTER = 'find . -name "*.py" -type f -exec cat {} + | wc -c >> "$0"; echo "[]"'


def sample() -> list[Case]:
    return list(tomllib.loads(reference_data("corpus/sample.toml").read_text())["case"])


def python_cases(count: int) -> list[Case]:
    return [case for case in sample() if case["id"] in PYTHON[:count]]


def inline(value: object) -> str:
    """A TOML value on one line."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + " }"
    return "[" + ", ".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value)


def toml(keys: dict[str, Any]) -> str:
    return "".join(f"{key} = {inline(value)}\n" for key, value in keys.items())


def write_toml(path: Path, keys: dict[str, Any], **tables: list[dict[str, Any]]) -> Path:
    path.write_text(toml(keys) + "".join(f"[[{name}]]\n{toml(row)}" for name, rows in tables.items() for row in rows))
    return path


def population(folder: Path, cases: list[Case]) -> Path:
    return write_toml(folder / "population.toml", {}, case=cases)


def counter(folder: Path) -> Path:
    command = ["sh", "-c", COUNTER, str(folder / "bytes")]
    return write_toml(folder / "counter.toml", {"command": command, "report": "stdout", "per_file": True})


def run(rig: Rig, key: Path, scanner: str | Path, *flags: str) -> tuple[Cost, list[object]]:
    """The cost of a run with its scoring, and its verdicts. The local lane lets the scanner's time be counted."""
    out = key.parent / ("fast" if "--fast" in flags else "full")
    shutil.rmtree(out, ignore_errors=True)
    cost = rig.once([rig.program, "run", key, "--scanner", scanner, "--lane", "local", "--out", out, *flags])
    cases = json.loads((out / "result.json").read_text())["scanners"][0]["cases"]
    alerts = ["fixed_alert", "benign_alert"]
    return cost, [(case["id"], case["outcome"], *map(case["details"].get, alerts)) for case in cases]


def fast_against_full(rig: Rig, key: Path, scanner: str | Path, target: float) -> None:
    # This fills the cache, so that neither side pays for fetching.
    run(rig, key, counter(key.parent))
    full, verdicts = run(rig, key, scanner)
    fast, fast_verdicts = run(rig, key, scanner, "--fast")
    expect("the fast run's verdicts", fast_verdicts, verdicts)
    print(f"  {len(verdicts)} cases: full {full.cpu:.1f} CPU s; --fast {fast.cpu:.2f} CPU s")
    rig.at_least("times less CPU", full.cpu / fast.cpu, target)


def bandit(rig: Rig) -> None:
    fast_against_full(rig, population(rig.folder("bandit"), python_cases(12)), "bandit", 20)


def semgrep(rig: Rig) -> None:
    rules = os.environ.get("SASTMARK_SEMGREP_RULES")
    if rules is None:
        raise SystemExit("set SASTMARK_SEMGREP_RULES to a file of Semgrep rules for Python")
    folder = rig.folder("semgrep")
    scanner = write_toml(folder / "semgrep.toml", {"preset": "semgrep", "rules": str(Path(rules).resolve())})
    fast_against_full(rig, population(folder, python_cases(4)), scanner, 7)


def pool(rig: Rig) -> None:
    """The fix and the benign pair of each of the sample's Python cases become ordinary pushes."""
    folder = rig.folder("pool")
    rows: list[dict[str, Any]] = []
    for case in (case for case in sample() if case["language"] == "python"):
        pairs = [(case["vulnerable"], case["fixed"]), (case["benign"]["base"], case["benign"]["tip"])]
        changes = [{"kind": "ordinary", "base": base, "head": head, "files": []} for base, head in pairs]
        rows.append({"id": f"r{len(rows)}", "slice": 1, "url": case["repo"], "changes": changes})
    header = {"status": "frozen", "pool": "p1", "seed": 1}
    content = json.dumps(header | {"repository": rows}, sort_keys=True, separators=(",", ":"))
    digest = hashlib.sha256(content.encode()).hexdigest()
    (folder / "freeze-p1.json").write_text(json.dumps({"freeze_digest": digest}))
    key = write_toml(folder / "pool-p1.toml", header, repository=rows)

    def scanned(*flags: str) -> int:
        (folder / "bytes").write_text("")
        run(rig, key, counter(folder), *flags)
        return sum(map(int, (folder / "bytes").read_text().split()))

    full, fast = scanned(), scanned("--fast")
    print(f"  {2 * len(rows)} pushes: {full / 1e6:.1f} MB of Python in full; {fast / 1e6:.2f} MB with --fast")
    rig.at_least("times fewer bytes", full / fast, 25)


def ten_repositories() -> list[Case]:
    """The first case of each of the sample's first ten repositories that a mirror without large files can serve."""
    results = reference_data("corpus/sample-results.tsv").read_text().splitlines()
    has_large_files = {row.split("\t")[2] for row in results if "4_MiB" in row}
    first: dict[str, Case] = {}
    for case in sample():
        if case["repo"].removeprefix("https://github.com/") not in has_large_files:
            first.setdefault(case["repo"], case)
    return list(first.values())[:10]


def fetch(rig: Rig) -> None:
    """Git keeps each pack as it was sent, so their sizes are the bytes that were fetched."""
    key = population(rig.folder("fetch"), ten_repositories())

    def fetched(*flags: str) -> int:
        shutil.rmtree(rig.work / "cache", ignore_errors=True)
        run(rig, key, counter(key.parent), *flags)
        return sum(pack.stat().st_size for pack in (rig.work / "cache").rglob("*.pack"))

    fast, full = fetched("--fast"), fetched()
    print(f"  ten repositories: {full / 1e6:.1f} MB at depth 1; {fast / 1e6:.2f} MB with --fast")
    rig.at_least("times fewer bytes", full / fast, 20)


def score(rig: Rig) -> None:
    """The reports are `quick`'s of whole trees, and the commits are in the cache."""
    cases = python_cases(12)
    key = population(rig.folder("score"), cases)
    run(rig, key, "quick")
    arguments: list[str | Path] = ["score", key, key.parent / "full/reports", "--analysis", "off", "--format", "json"]
    programs = [rig.program, rig.earlier_release()]
    outcomes = [
        json.loads(subprocess.run([it, *arguments], capture_output=True, env=rig.environment(), check=False).stdout)
        for it in programs
    ]
    ours, released = ([case["outcome"] for case in it["scanners"][0]["cases"]] for it in outcomes)
    expect("the outcomes", ours, released)
    now, before = (
        cost.cpu / len(cases) for cost in rig.side_by_side(*([it, *arguments] for it in programs), ok=(0, 3))
    )
    print(f"  CPU for each case: {now:.3f} s; the earlier release {before:.3f} s")
    rig.at_least("times less CPU", before / now, 5)
