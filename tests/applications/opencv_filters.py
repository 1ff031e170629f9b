"""An ordinary OpenCV program: filters SIZE x SIZE pictures ROUNDS times through cv2.UMat, and prints their digests.

OpenCV runs these on a GPU if there is one, and otherwise quietly uses its own code. Each filter here is exact in
integers, so the digests are the same either way. OPENCV_OPENCL_DEVICE=:CPU: makes it accept a CPU device.
"""

import hashlib
import sys

import cv2
import numpy as np


def main(size: int, rounds: int) -> None:
    picture = np.random.default_rng(1).integers(0, 256, (size, size), dtype=np.uint8)
    square = np.ones((3, 3), np.uint8)
    for _ in range(rounds):
        source = cv2.UMat(picture)
        median = cv2.medianBlur(source, 3)
        difference = cv2.absdiff(cv2.dilate(median, square), source)
        _, mask = cv2.threshold(difference, 40, 255, cv2.THRESH_BINARY)
        results = {"median": median.get(), "difference": difference.get(), "mask": cv2.transpose(mask).get()}
    for name, result in results.items():
        print(name, hashlib.sha256(result.tobytes()).hexdigest())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
