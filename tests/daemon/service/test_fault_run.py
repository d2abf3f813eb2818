from dataclasses import replace

from tests.support.fault_check import check
from tests.support.fault_run import FaultRun


def test_a_short_fault_run_keeps_every_promise(tmp_path):
    record = FaultRun(tmp_path, switches=4, seed=1).run(changes=20, faults=11)
    figures, problems = check(record)
    assert problems == [], record.log
    assert figures["visible for 5 s"] >= 8

    # The check itself notices a loss.
    lost = next(event for event in reversed(record.stored) if event["kind"] == "position")
    problems = check(replace(record, stored=[event for event in record.stored if event is not lost]))[1]
    assert any("has no event" in problem for problem in problems)
