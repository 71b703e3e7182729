from hypothesis import given
from hypothesis import strategies as st

from facedesk.gui.widgets.table import Column, Rows, Table, share_out

DEPARTMENT = "Research, Development and Quality Assurance"


def test_a_long_department_takes_room_that_the_names_do_not_need(qtbot):
    rows = Rows([Column("Name", lambda row: row[0]), Column("Department", lambda row: row[1], 120)])
    table = Table(rows)
    qtbot.addWidget(table)
    table.resize(700, 300)
    table.show()
    rows.show([("Al", "Sales")] * 500 + [("Bo", DEPARTMENT)])
    assert table.columnWidth(1) == 120
    table.scrollToBottom()
    assert table.columnWidth(1) >= table.sizeHintForColumn(1) > 200
    assert table.columnWidth(0) + table.columnWidth(1) == table.viewport().width()


def test_no_column_is_cut_while_another_has_room_to_spare():
    @given(
        st.integers(100, 2000),
        st.lists(st.tuples(st.integers(20, 900), st.none() | st.integers(40, 300)), min_size=1),
    )
    def check(room, columns):
        needs, usual = zip(*columns, strict=True)
        widths = share_out(room, needs, usual)
        spare = [width - need for width, need in zip(widths, needs, strict=True)]
        assert min(spare) >= 0 or (max(spare) <= 0 and sum(widths) > room - len(widths))
        assert sum(widths) <= room or max(widths) <= 130

    check()
