"""What an engineer does on site: accepts a camera's view, and states a switch's position."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import cv2

from daemon.cameras.grabbing import grab
from daemon.cameras.references import Reference
from daemon.cameras.schooling import Reads, Schooling, sound_lessons
from daemon.config.loading import Config, suggest
from daemon.config.plan import CameraPlan, PolePlan, plan_cameras, plan_switches
from daemon.errors import InputError
from daemon.provisional import Provisional
from daemon.switches.terms import End, Reason
from daemon.writing import as_daemon
from detectors.runtime.crops import Grey, window
from detectors.runtime.pictures import load_grey
from detectors.view import Match
from storage.lessons import Lesson, LessonBook, TaughtPole
from storage.records import stamp
from storage.review import Doubt

LESSON_FRAMES = 3
MAX_LESSONS = 20  # of one switch; each costs a little time on every frame
UNREADABLE = "the picture is dark, dazzled or covered; try again in better light"


def accept_view(config: Config, camera: str, preset: str | None, picture: Path | None) -> None:
    settings = Provisional(config.settings, read_only=True).settings
    plans = {name: plan for name, plan in plan_cameras(settings).items() if plan.poles}
    if camera not in plans:
        raise InputError(f'no camera "{camera}" shows a switch; {suggest(camera, plans)}')
    reference = Reference(plans[camera], preset)
    if not reference.regions:
        presets = sorted({pole.view for pole in plans[camera].poles if pole.view})
        mend = suggest(preset or "", presets) if presets else "leave it out, as no switch names a view"
        raise InputError(f"--preset: {mend}")
    _take_reference(reference, camera, load_grey(picture) if picture else grab(plans[camera], 1)[0])


class Teacher:
    """One switch's lessons. A running daemon takes up each change by itself."""

    def __init__(self, config: Config, switch: str, reader: Reads) -> None:
        settings = config.settings
        if switch not in settings.switches:
            raise InputError(f'no switch "{switch}"; {suggest(switch, settings.switches)}')
        self._switch = switch
        self._poles = plan_switches(settings)[switch]
        plans = plan_cameras(settings)
        self._cameras = {pole.camera: plans[pole.camera] for pole in self._poles}
        self._references = {
            name: Reference(plan, self._poles[0].view) for name, plan in self._cameras.items()
        }
        self._book = LessonBook(settings.data_dir, switch)
        self._reader = reader

    def teach(self, position: End, pictures: Sequence[Path], by: str, insist: bool) -> None:
        """Without `pictures`, it looks through the cameras."""
        if len(pictures) > LESSON_FRAMES or (pictures and len(self._cameras) > 1):
            raise InputError(f"--picture: give up to {LESSON_FRAMES}, for a switch that one camera shows")
        frames = {name: self._frames(plan, pictures) for name, plan in self._cameras.items()}
        files: dict[str, bytes] = {}
        poles = {pole.id.pole: self._photograph(pole, frames[pole.camera], files) for pole in self._poles}
        self._add(position, by, insist, poles, files)

    def teach_doubt(self, doubt: Doubt, files: dict[str, bytes], position: End, by: str) -> None:
        """Its author saw only the crops, and not the switch. So it names no view, and verifies nothing."""
        drawn = {pole.id.pole: [list(region) for region in pole.regions] for pole in self._poles}
        if any(drawn.get(name) != pole.regions for name, pole in doubt.poles.items()):
            raise InputError("the switch's regions have changed since this picture; only label it")
        poles = {
            name: TaughtPole("", pole.regions, [[picture] for picture in pole.pictures])
            for name, pole in doubt.poles.items()
        }
        self._add(position, by, False, poles, files)

    def undo(self, number: int) -> None:
        if number not in (numbers := self._book.numbers()):
            raise InputError(f"--undo: no lesson {number}; {suggest('', map(str, numbers))}")
        with as_daemon(self._book.folder):
            self._book.undo(number)

    def review(self) -> Iterator[dict[str, object]]:
        lessons = sound_lessons(self._book)
        objections = self._objections(lessons)
        for lesson in lessons:
            row = {name: getattr(lesson, name) for name in ("number", "switch", "position", "time", "by")}
            yield row | {
                "in_use": lesson.number not in objections,
                "objection": objections.get(lesson.number),
            }

    def _add(
        self, position: End, by: str, insist: bool, poles: dict[str, TaughtPole], files: dict[str, bytes]
    ) -> None:
        if len(self._book.numbers()) >= MAX_LESSONS:
            raise InputError(f"a switch keeps at most {MAX_LESSONS} lessons; undo an old one first")
        number, now = self._book.next_number(), stamp(datetime.now(UTC))
        lesson = Lesson(number, self._switch, position, now, by, insist, self._reader.sha256, poles, files)
        if objection := self._objections([*sound_lessons(self._book), lesson]).get(number):
            raise InputError(f"the lesson is refused. {objection}")
        with as_daemon(self._book.folder):
            self._book.add(lesson)

    def _frames(self, camera: CameraPlan, pictures: Sequence[Path]) -> list[tuple[Grey, Match]]:
        reference = self._references[camera.name]
        frames = []
        for grey in [load_grey(picture) for picture in pictures] or grab(camera, LESSON_FRAMES):
            match = reference.check(grey)
            if isinstance(match, Reason):
                moved = "it does not show this switch's view; turn it back, or run `bladewatch view`"
                raise InputError(
                    f'camera "{camera.name}": {UNREADABLE if match is Reason.VIEW_OBSCURED else moved}'
                )
            if reference.view is None:
                _take_reference(reference, camera.name, grey)
            frames.append((grey, match))
        return frames

    def _photograph(
        self, pole: PolePlan, frames: list[tuple[Grey, Match]], files: dict[str, bytes]
    ) -> TaughtPole:
        pictures: list[list[str]] = []
        for region in pole.regions:
            pictures.append([])
            for grey, match in frames:
                pictures[-1].append(name := f"{len(files)}.png")
                files[name] = cv2.imencode(".png", window(grey, match.place(region)))[1].tobytes()
        view = self._references[pole.camera].view_id or ""
        return TaughtPole(view, [list(region) for region in pole.regions], pictures)

    def _objections(self, lessons: Sequence[Lesson]) -> dict[int, str]:
        objections: dict[int, str] = {}
        for pole in self._poles:
            schooling = Schooling(pole)
            for lesson in lessons:
                schooling.learn(lesson, self._reader, None)
            objections |= {n: f"Pole {pole.id.pole}: {text}" for n, text in schooling.objections.items()}
        return objections


def _take_reference(reference: Reference, camera: str, grey: Grey) -> None:
    if not reference.take(grey):
        raise InputError(f'camera "{camera}": {UNREADABLE}')
    with as_daemon(reference.path):
        reference.save()
