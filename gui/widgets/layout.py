"""Rows, columns and forms, with the product's spacing."""

from typing import Final, TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QScroller,
    QVBoxLayout,
    QWidget,
)

from facedesk.core.system.language import is_right_to_left
from facedesk.gui.widgets.text import Label

STRETCH: Final = None

Part: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
"""A widget or a layout, alone or with its share of spare room; a gap in pixels; or `STRETCH`."""

_Box = TypeVar("_Box", bound=QBoxLayout)


def row(*parts: Part, gap: int = 10, margin: int = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = 12, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margin)


def _fill(box: _Box, parts: tuple[Part, ...], gap: int, margin: int) -> _Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Lay out fields, each with its caption on the left."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(20)
    layout.setVerticalSpacing(10)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in fields:
        label = Label(caption, "muted")
        label.setMinimumHeight(40)
        if isinstance(field, QWidget):
            field.setAccessibleName(caption)
        layout.addRow(label, field)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """Return a widget that holds a layout, so that it can be hidden or stacked as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Return a widget that holds a layout and scrolls when that is too tall."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    QScroller.grabGesture(area.viewport())
    return area


def clear(layout: QLayout) -> None:
    """Delete everything in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def follow_language(widget: QWidget, *labels: Label) -> None:
    """Lay a widget out in the direction of the language now spoken, with `labels` at its start."""
    ways, flags = Qt.LayoutDirection, Qt.AlignmentFlag
    widget.setLayoutDirection(ways.RightToLeft if is_right_to_left() else ways.LeftToRight)
    # Left alone, each label would follow the script of its own text, which may be a name.
    side = flags.AlignRight if is_right_to_left() else flags.AlignLeft
    for label in labels:
        label.setAlignment(side | flags.AlignAbsolute | flags.AlignVCenter)
