"""What others spend on one camera, in milliseconds of CPU a second."""

import os
import subprocess
import time

import av
import psutil

from benchmarks.cameras.rig import cpu_ms_a_second
from tests.support.servers import Rtsp

PREDICT = """
import sys, time, cv2
from ultralytics import YOLO
model, picture = YOLO("yolov8n.yaml"), cv2.VideoCapture(sys.argv[1]).read()[1]
for frames in (10, 50):
    began = time.process_time()
    for _ in range(frames):
        model.predict(picture, verbose=False, device="cpu")
print(5000 * (time.process_time() - began) / frames)
"""


def ffmpeg_stage(video, seconds):
    """Frigate's decode stage, in software, on the same RTSP server."""
    with Rtsp({"peer": video}) as rtsp:
        source = f"ffmpeg -v error -nostdin -rtsp_transport tcp -i {rtsp.url('peer')}"
        stage = "-vf fps=5,scale=1280:720 -f rawvideo -pix_fmt yuv420p -"
        process = psutil.Popen(f"{source} {stage}".split(), stdout=subprocess.DEVNULL)
        try:
            time.sleep(4)
            return cpu_ms_a_second([process], seconds)
        finally:
            process.kill()
            process.wait()


def ultralytics(python, video):
    """`predict` alone at five frames a second. It is spared decoding, and untrained, so finds no boxes."""
    environment = os.environ | {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(video.parent)}
    result = subprocess.run([python, "-c", PREDICT, video], env=environment, capture_output=True, check=True)
    return float(result.stdout.split()[-1])


def keyframes_only(video):
    """The floor: one thread decodes the keyframes from a file, and does nothing with them."""
    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        began = time.process_time()
        for packet in container.demux(stream):
            if packet.is_keyframe or not packet.size:
                packet.decode()
        return 1000 * (time.process_time() - began) / (container.duration / av.time_base)
