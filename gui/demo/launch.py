"""The demo's entry. Importing this loads no Qt, so that a missing library can be explained."""

from pathlib import Path

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.services.display import start_qt


def play_demo(models: Path, screenshot: Path | None) -> int:
    """Tell the story in a real window, or unseen with no display, printing each moment."""
    if screenshot and not screenshot.parent.is_dir():
        raise UserError(tr("The folder {} does not exist.").format(screenshot.parent))
    unseen = start_qt(needs_display=False).platformName() == "offscreen"
    from facedesk.gui.demo.player import play_story, save_picture
    from facedesk.gui.demo.story import Moment, Story

    def witness(moment: Moment, story: Story) -> None:
        print(moment.caption, flush=True)
        if screenshot and moment.name == "check-in":
            save_picture(story.window, screenshot)

    play_story(models, witness, seconds=0.15 if unseen else 3)
    return 0
