"""The peers, each as a function from a BGR picture to the main face's embedding, or None."""

import math
import os
import warnings

import cv2
import numpy as np
from material import FACENET

from facedesk.core.faces.networks.runtime import Runtime
from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.main_face import find_main_face
from facedesk.core.system.packages import package_folder


def facenet_pytorch(min_face_size=20):
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    warnings.filterwarnings("ignore", "Environment variable TORCH_FORCE")
    import torch
    from facenet_pytorch import MTCNN, InceptionResnetV1
    from PIL import Image

    # The margin is the one that its own LFW example uses.
    detector = MTCNN(
        margin=14, min_face_size=min_face_size, selection_method="center_weighted_size"
    )
    encoder = InceptionResnetV1().eval()
    encoder.load_state_dict(torch.load(FACENET, map_location="cpu"), strict=False)

    def embed(image):
        with torch.inference_mode():
            face = detector(Image.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)))
            return None if face is None else encoder(face[None])[0].numpy()

    return embed


def plain_cosine(models):
    """EdgeFace's own embedding, on FaceDesk's detector, with none of its checks or scoring."""
    runtime = Runtime(models, "cpu")
    detector, network = Detector(runtime), runtime.network("edgeface")

    def embed(image):
        main = find_main_face(detector, image)
        return main and network(FRAMINGS["arcface"](main.image, main.face)[None])[0][0]

    return embed


def face_recognition(shrink=1):
    """The dlib calls behind its `face_encodings`; its webcam example shrinks frames by 4."""
    import dlib

    models = package_folder("face_recognition_models") / "models"
    detector = dlib.get_frontal_face_detector()
    aligner = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    encoder = dlib.face_recognition_model_v1(
        str(models / "dlib_face_recognition_resnet_model_v1.dat")
    )

    def embed(image):
        small = cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink)
        rgb, middle = cv2.cvtColor(small, cv2.COLOR_BGR2RGB), np.array(small.shape[1::-1]) / 2
        boxes = detector(rgb, 1)
        if not boxes:
            return None
        box = min(boxes, key=lambda box: math.dist((box.center().x, box.center().y), middle))
        return np.array(encoder.compute_face_descriptor(rgb, aligner(rgb, box), 1), np.float32)

    return embed
