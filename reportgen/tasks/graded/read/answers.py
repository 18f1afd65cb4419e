"""Whose answer each record of a log is, and to which question."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.loading.sources.paths import value_at
from reportgen.loading.sources.records import JsonObject
from reportgen.options.names import name_for
from reportgen.tasks.graded.read.layouts import Log

_LONGEST_NAME = 40


@dataclass
class Answer:
    file: str
    record: JsonObject
    """With the fields of the document around it."""
    task: str
    question: str = ""
    epoch: int = 1
    model: str = ""


def field(record: JsonObject, paths: str) -> Any:
    values = (value_at(record, path) for path in paths.split("|"))
    return next((value for value in values if value not in (None, "", {})), None)


def identify(answers: Sequence[Answer], log: Log) -> None:
    """Fill in each one's question, epoch and model."""
    if log.epoch:
        _by_number(answers, log)
    else:
        _by_text(answers, log)
    _name_models(answers, log)


def _text(answer: Answer, log: Log) -> str:
    """Empty if there is none. Inspect gives each message an id of its own in every run."""
    parts = [field(answer.record, paths) for paths in log.text]
    for at, part in enumerate(parts):
        if isinstance(part, list):
            parts[at] = [item.get("content") if isinstance(item, dict) else item for item in part]
    return json.dumps(parts, sort_keys=True) if any(parts) else ""


def _by_number(answers: Sequence[Answer], log: Log) -> None:
    """Runs that ask the very same texts are paired by them, whatever their tasks or their order."""
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for answer in answers:
        texts[answer.file][str(field(answer.record, log.number))] = _text(answer, log)
    tasks = {answer.file: answer.task for answer in answers}
    first_to_ask: dict[frozenset[str], dict[str, tuple[str, str]]] = {}
    questions: dict[tuple[str, str], tuple[str, str]] = {}
    for file, own in texts.items():
        by_text = {text: (tasks[file], number) for number, text in own.items()}
        if len(by_text) == len(own) > 1:
            by_text = first_to_ask.setdefault(frozenset(by_text), by_text)
            questions |= {(file, number): by_text[text] for number, text in own.items()}
        else:  # as when an agent gets one instruction and many sandboxes
            questions |= {(file, number): (tasks[file], number) for number in own}
    several = len({task for task, _ in questions.values()}) > 1
    for answer in answers:
        task, number = questions[answer.file, str(field(answer.record, log.number))]
        answer.question = f"{task}/{number}" if several else number
        answer.epoch = field(answer.record, log.epoch)


def _by_text(answers: Sequence[Answer], log: Log) -> None:
    """The text tells repeats, and pairs the models of different files. Within a file the number does."""
    questions: dict[str, int] = {}
    tries: Counter[tuple[str, ...]] = Counter()
    known: dict[tuple[str, str], tuple[str, int]] = {}
    for answer in answers:
        number, text = field(answer.record, log.number), _text(answer, log)
        if number is None or (answer.file, str(number)) not in known:
            question = str(questions.setdefault(text or f"#{number}", len(questions) + 1))
            whose = _values(answer, (*log.model, *log.variants)) if number is None else ()
            tries[answer.file, question, *whose] += 1
            known[answer.file, str(number)] = question, tries[answer.file, question, *whose]
        answer.question, answer.epoch = known[answer.file, str(number)]


def _values(answer: Answer, paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(str(field(answer.record, path)) for path in paths)


def _name_models(answers: Sequence[Answer], log: Log) -> None:
    """By as few of the things that tell them apart as will do, and at last by their files."""
    parts = [
        _labels([field(own.record, path) for own in answers], "prompt" if "prompt" in path else None)
        for path in log.model
    ]
    parts = [labels for labels in parts if len(set(labels)) > 1] or parts[:1]
    further = [_labels([field(own.record, path) for own in answers], "variant") for path in log.variants]
    further += [_labels([name(own.file) for own in answers], "run") for name in (name_for, str)]
    cases = [(answer.question, answer.epoch) for answer in answers]
    for labels in further:
        if len(set(zip(cases, *parts, labels, strict=True))) > len(set(zip(cases, *parts, strict=True))):
            parts.append(labels)
    parts = [labels for labels in parts if len(set(labels)) > 1] or parts[:1]
    for answer, *names in zip(answers, *parts, strict=True):
        answer.model = ", ".join(filter(None, names)) or "model"


def _labels(values: Sequence[Any], word: str | None) -> list[str]:
    """Of settings, only those that differ. What is too long for a name is the `word` and a number."""
    settings = [value if isinstance(value, dict) else {} for value in values]
    keys = dict.fromkeys(key for own in settings for key in own)
    differing = [key for key in keys if any(own.get(key) != settings[0].get(key) for own in settings)]
    texts = [
        " ".join(f"{key}={own.get(key)}" for key in differing) if keys or value is None else str(value)
        for value, own in zip(values, settings, strict=True)
    ]
    if word and any(len(text) > _LONGEST_NAME or "\n" in text or text.isdigit() for text in texts):
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts), 1)}
        return [f"{word} {numbers[text]}" for text in texts]
    return texts
