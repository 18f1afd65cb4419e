"""Logs with the fields that Inspect 0.3.298 and promptfoo 0.121 write."""

import csv
import json
import sys

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

ERROR = object()


def inspect_log(
    path, marks, *, model="m", task="sums", scorer="match", epochs=1, text=None, status="success", **more
):
    """`marks` run through the questions once for each epoch."""
    count = len(marks) // epochs
    about = {"task": task, "task_id": path.stem, "model": model, "config": {"epochs": epochs}}
    header = {
        "version": 2,
        "status": status,
        "eval": about | more,
        "plan": {"steps": [{"solver": "generate"}]},
    }
    if status == "error":
        header["error"] = {"message": "RuntimeError('timeout')"}
    samples = [
        {
            "id": at % count + 1,
            "epoch": at // count + 1,
            "input": [
                {
                    "id": f"{path.stem}{at}",
                    "role": "user",
                    "content": text[at] if text else f"{task} {at % count}",
                }
            ],
            "target": "a",
            "scores": {} if mark is ERROR else {scorer: {"value": mark, "answer": "a"}},
            "metadata": {"topic": "xy"[at % 2]},
            "events": [{"event": "sample_init"}],
        }
        | ({"error": {"message": "RuntimeError('timeout')"}} if mark is ERROR else {})
        for at, mark in enumerate(marks)
    ]
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".json":
        path.write_text(
            json.dumps(header | {"samples": samples, "reductions": [{"scorer": scorer}]}, indent=2)
        )
        return path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        for sample in reversed(samples):
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(header))
    return path


def promptfoo_log(path, columns, *, repeat=1):
    """`columns` hold the marks of each (provider, prompt). A file named early.csv has the earlier layout."""
    tests = range(len(next(iter(columns.values()))))
    status = {1: "PASS", 0: "FAIL", ERROR: "ERROR"}
    if path.suffix == ".csv":
        further = (
            [] if path.stem == "early" else ["Status", "Score", "Named Scores", "Grader Reason", "Comment"]
        )
        rows = [["question", *(name for by, prompt in columns for name in (f"[{by}] {prompt}", *further))]]
        for test in tests:
            rows.append([f"q{test // repeat}"])
            for word in (status[marks[test]] for marks in columns.values()):
                said = 'so; "it" | is\nsaid'
                rows[-1] += [said, word, "0.50", "{}", "", ""] if further else [f"[{word}] (0.50)\n\n{said}"]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return path
    results = [
        {
            "testIdx": test,
            "promptIdx": number,
            "provider": {"id": provider, "label": ""},
            "prompt": {"raw": f"{prompt} {test}", "label": prompt},
            "testCase": {"vars": {"question": f"q{test // repeat}"}},
            "success": marks[test] == 1,
            "score": 0.5,
            "failureReason": [1, 0, ERROR].index(marks[test]),
        }
        | ({} if marks[test] == 1 else {"error": "Expected something else"})
        for test in reversed(tests)
        for number, ((provider, prompt), marks) in enumerate(columns.items())
    ]
    document = {
        "evalId": "e",
        "results": {"prompts": [{"label": "p"}], "results": results},
        "vars": ["question"],
    }
    path.write_text("\n".join(map(json.dumps, results)) if path.suffix == ".jsonl" else json.dumps(document))
    return path
