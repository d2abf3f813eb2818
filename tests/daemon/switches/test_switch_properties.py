from hypothesis import given
from hypothesis import strategies as st

from tests.support.bench import STEP_S, Bench, closed

MARKS = "OCIoci?#>=-"


def scripts(marks=MARKS, most_frames=60):
    poles = st.one_of(
        st.text(marks, min_size=3, max_size=3), st.sampled_from(marks).map(lambda mark: mark * 3)
    )
    return st.lists(st.tuples(poles, st.integers(1, most_frames)), max_size=12)


def frames(script):
    return [poles for poles, count in script for _ in range(count)]


@given(scripts())
def test_an_end_position_needs_every_pole_seen_there_for_the_debounce(script):
    bench, shown = Bench(), frames(script)
    for poles in shown:
        bench.show(poles, STEP_S)
    for change, at in bench.changes:
        if change.position in ("open", "closed"):
            for pole in range(3):
                marks = [poles[pole] for poles in shown[: round(at / STEP_S) + 1]]
                readable = "".join(mark for mark in marks if mark in "OCIoci")
                letter = change.position[0].upper()
                assert readable[-3:].upper() == letter * 3
                assert letter * 2 in readable


@given(scripts())
def test_good_quality_means_every_pole_was_lately_readable(script):
    bench, readable_at, alive_at = Bench(), [-99.0] * 3, [-99.0] * 3
    for poles in frames(script):
        now = bench.now
        bench.show(poles, STEP_S)
        for pole, mark in enumerate(poles):
            readable_at[pole] = now if mark.isalpha() else readable_at[pole]
            alive_at[pole] = now if mark.isalpha() or mark == "=" else alive_at[pole]
        if bench.switch.quality == "good":
            assert now - min(alive_at) < 5.001
            assert now < bench.switch.valid_until(now) <= min(readable_at) + 30.001


@given(scripts("?#>=-", 200))
def test_losing_sight_never_changes_the_position(script):
    bench = closed()
    for poles in frames(script):
        bench.show(poles, STEP_S)
    assert bench.changes == []


@given(scripts(), st.sampled_from(["open", "closed"]))
def test_whatever_came_before_a_steady_view_ends_right_and_good(script, end):
    bench = Bench()
    for poles in frames(script):
        bench.show(poles, STEP_S)
    assert bench.show(end[0].upper() * 3, 1.4).switch.position == end
    assert bench.show(end[0].upper() * 3, 62, step_s=2).state == (end, "good", None)
    previous = [change.previous for change, _ in bench.changes]
    assert previous == [None, *bench.positions[:-1]]


@given(st.lists(st.tuples(st.text(MARKS, min_size=3, max_size=3), st.integers(1, 3)), max_size=20))
def test_disturbances_of_half_a_second_change_nothing(disturbances):
    bench = closed()
    for poles, count in disturbances:
        bench.show(poles, count * STEP_S).show("CCC", 1.4)
    assert (bench.changes, bench.qualities) == ([], ["good"])
