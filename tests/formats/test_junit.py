from xml.etree import ElementTree

from reportgen.document import documents
from reportgen.records.gates import Gate, GateCheck
from tests.document.examples import counted


def suite_of(result):
    (suite,) = ElementTree.fromstring(documents(result, ["junit"]).files["report.junit.xml"])
    return suite


def test_each_gate_is_a_case_and_a_failure_says_what_was_measured():
    result = counted(0, 10, 0, 90, name="a&b", gate=["accuracy>=0.8", "recall>=0.5", "precision>=0.1"])
    suite = suite_of(result)
    assert [suite.get(key) for key in ("name", "tests", "failures", "skipped")] == ["a&b", "3", "2", "0"]
    assert [case.get("name") for case in suite] == ["accuracy>=0.8", "recall>=0.5", "precision>=0.1"]
    passed, low, undefined = (case.find("failure") for case in suite)
    assert passed is None
    assert low.get("message") == "Requirement not met: Recall at least 50%. It is 0%."
    assert "undefined" in undefined.text


def test_a_gate_with_nothing_to_judge_is_skipped_and_no_gate_is_no_pass():
    result = counted(5, 1, 1, 5)
    assert (suite_of(result).get("tests"), len(suite_of(result))) == ("0", 0)
    check = GateCheck(model=None, value=None, passed=True, reason="no_history")
    suite = suite_of(
        result.model_copy(update={"gates": [Gate(rule="no degraded", passed=True, checks=[check])]})
    )
    assert (suite.get("skipped"), suite.get("failures")) == ("1", "0")
    assert "no earlier run" in suite.find("testcase/skipped").get("message")
