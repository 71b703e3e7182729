"""FaceDesk without its window or its command line."""

import os

# On Windows, OpenCV reads its settings as it is loaded, so they are made before anything else is.

# With these transforms, Media Foundation can take over 30 s to open a webcam.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# OpenCV can ask macOS for the camera only from the main thread; see `ask_permission`.
os.environ.setdefault("OPENCV_AVFOUNDATION_SKIP_AUTH", "1")
# Without this, one stream that is slow to open holds up every other.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "1")
# FFmpeg's own messages can quote a stream's address, password and all.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
