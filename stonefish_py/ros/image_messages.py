"""Images and calibrations, to and from their messages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stonefish_py.errors import InputError, unknown
from stonefish_py.ros.message import Fields
from stonefish_py.scenario.camera_info import Calibration

IMAGE, CAMERA_INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
_COLOURS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
_DEPTHS = {"32FC1": "f4", "64FC1": "f8", "16UC1": "u2", "mono16": "u2"}


def image_fields(pixels: NDArray[Any]) -> Fields:
    height, width = pixels.shape[:2]
    encoding = "32FC1" if pixels.ndim == 2 else "rgb8"
    return {
        "height": height,
        "width": width,
        "encoding": encoding,
        "step": pixels.nbytes // height,
        "data": pixels.tobytes(),
    }


def calibration_fields(calibration: Calibration) -> Fields:
    matrices = {
        "d": calibration.distortion,
        "k": calibration.matrix,
        "r": np.eye(3),
        "p": calibration.projection,
    }
    size = {"height": calibration.height, "width": calibration.width}
    return {
        **size,
        "distortion_model": calibration.model,
        **{name: m.ravel().tolist() for name, m in matrices.items()},
    }


def read_calibration_message(info: Any) -> Calibration:
    return Calibration(
        info.width,
        info.height,
        info.distortion_model or "plumb_bob",
        np.reshape(info.k, (3, 3)),
        np.array(info.d),
    )


def _rows(image: Any, kind: str, channels: int) -> NDArray[Any]:
    dtype = np.dtype(kind).newbyteorder(">" if image.is_bigendian else "<")
    length = image.width * channels * dtype.itemsize
    if not 0 < length <= image.step or not 0 < image.height * image.step <= len(image.data):
        raise InputError(f"its {len(image.data)} bytes do not fill {image.width} x {image.height} pixels.")
    rows = np.frombuffer(image.data, np.uint8, image.height * image.step).reshape(image.height, -1)[
        :, :length
    ]
    return np.ascontiguousarray(rows).view(dtype).reshape(image.height, image.width, channels)


def read_colour_message(image: Any) -> NDArray[np.uint8]:
    if image.encoding not in _COLOURS:
        raise InputError(unknown("colour encoding", image.encoding, _COLOURS))
    channels, order = _COLOURS[image.encoding]
    rows = _rows(image, "u1", channels)
    return rows if image.encoding == "rgb8" else rows[..., order]


def read_depth_message(image: Any) -> NDArray[Any]:
    """In the message's own unit."""
    if image.encoding not in _DEPTHS:
        raise InputError(unknown("depth encoding", image.encoding, _DEPTHS))
    return _rows(image, _DEPTHS[image.encoding], 1)[..., 0]
