import shutil

import pytest

from facedesk.core.system.folders import Folders
from facedesk.gui.pages.settings.models import ModelsSection
from support.encoders import arcface_onnx, crowd
from support.qt import answering, click, words


@pytest.fixture
def folders(tmp_path, built_in_models):
    return Folders(tmp_path / "data", shutil.copytree(built_in_models, tmp_path / "models"))


@pytest.mark.parametrize(
    ("people", "news", "encoder"),
    [(5, "at least 30 people", "auto"), (40, "in use", "onnx-my-r50")],
)
def test_an_onnx_encoder_is_added_with_a_folder_of_people(
    qtbot, context, tmp_path, people, news, encoder
):
    (tmp_path / "My R50.onnx").write_bytes(arcface_onnx())
    section = ModelsSection(context)
    qtbot.addWidget(section)
    section.show()
    with answering(tmp_path / "My R50.onnx", crowd(tmp_path / "people", 2, people)):
        click(section, "Add an ONNX encoder from a file")
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)
    assert news in words(section)
    assert context.settings.encoder == encoder
