"""One way in which a view can look, such as by day or by night, and the saved form of a view's looks."""

import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from detectors.errors import DetectorError
from detectors.runtime.boxes import Region
from detectors.runtime.crops import Grey
from detectors.view.grid import scenery
from detectors.view.outline import Outline, trace, whiten
from detectors.view.pose import Pose

FORMAT = 1
JPEG_QUALITY = 95
MEND = "accept the view again to take a new one"

# A damaged archive can also appear to be cut short, encrypted or compressed.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
)


class Look:
    """Kept as a picture, so that a saved view outlives changes to the regions and to the method."""

    def __init__(self, jpeg: bytes, pose: Pose) -> None:
        self.jpeg = jpeg
        self.pose = pose  # against the first look
        self._template: tuple[tuple[Region, ...], Outline] | None = None

    @classmethod
    def of(cls, shrunk: Grey, pose: Pose) -> "Look":
        return cls(cv2.imencode(".jpg", shrunk, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes(), pose)

    def picture(self) -> Grey:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))

    def outline(self) -> Outline:
        """Laid over the first look."""
        return self.pose.pull_back(trace(self.picture()))

    def template(self, ignore: tuple[Region, ...]) -> Outline:
        """The whitened outline outside the regions."""
        if self._template is None or self._template[0] != ignore:
            self._template = ignore, whiten(self.outline(), scenery(ignore))
        return self._template[1]


def pack(view_id: str, aspect: float, looks: Sequence[Look]) -> bytes:
    """A zip archive, whose checksums show any damage."""
    poses = [
        [part for z in (look.pose.twist, look.pose.shift) for part in (z.real, z.imag)] for look in looks
    ]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        header = {"format": FORMAT, "id": view_id, "aspect": aspect, "poses": poses}
        archive.writestr(zipfile.ZipInfo("view.json"), json.dumps(header))
        for number, look in enumerate(looks):
            archive.writestr(zipfile.ZipInfo(f"look-{number}.jpg"), look.jpeg)
    return data.getvalue()


def unpack(data: bytes) -> tuple[str, float, list[Look]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            header = json.loads(archive.read("view.json"))
            if header["format"] > FORMAT:
                raise DetectorError(f"the view was saved by a later version; upgrade, or {MEND}")
            looks = [
                Look(archive.read(f"look-{number}.jpg"), Pose(complex(*pose[:2]), complex(*pose[2:])))
                for number, pose in enumerate(header["poses"])
            ]
            return header["id"], header["aspect"], looks
    except _DAMAGE as error:
        raise DetectorError(f"the saved view is damaged; {MEND}") from error
