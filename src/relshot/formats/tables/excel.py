"""Excel and OpenDocument workbooks. Every sheet with a header is read."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from relshot.documents import Document
from relshot.errors import InputError, quoted
from relshot.formats.sources import File, LeftOut, encodable
from relshot.formats.tables import contents, rows

_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767  # below a header, and in a cell
_WIDTHS = {"head": 28, "label": 20, "tail": 28, "sentence": 90, "document": 28}


def read(file: File) -> Iterator[Document]:
    refusals = []
    with file.parsing("workbook", CalamineError, OSError):
        book = CalamineWorkbook.from_filelike(file.seekable())
        sheets = [own.name for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
        filled, merges = 0, b"vnd.oasis.opendocument" not in file.head[:200]  # it reads none there
        for sheet in (book.get_sheet_by_name(own, load_merged_cells=merges) for own in sheets):
            if sheet.start is None:
                continue
            name, filled = f"{file.name}, sheet {quoted(sheet.name)}", filled + 1
            found = _rows(sheet, name, file.name + f":{sheet.name}" * (len(sheets) > 1))
            start = list(islice(found, rows.HEADER_WITHIN))
            header = max(start, key=lambda row: rows.header_rank(row.cells, file))
            if not rows.header_rank(header.cells, file):
                refusals.append((sheet.name, rows.no_header(name, start[0].cells, file)))
                continue
            table = rows.Table(file, name, header.cells, lettered=True)
            below = (row for row in chain(start, found) if row.number > header.number)
            yield from contents.documents(table, (row for row in below if table.holds_data(row)))
    if refusals and len(refusals) == filled:
        raise refusals[0][1]
    if refusals:
        names = ", ".join(quoted(name) for name, _ in refusals)
        file.left_out[f"sheets without a column of text ({names})"] += len(refusals)


def _rows(sheet: CalamineSheet, name: str, key: str) -> Iterator[rows.Row]:
    """A cell that is merged over several rows stands in each of them."""
    top, left = sheet.start or (0, 0)
    merged: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(first, []).append((column, last))
    carried: list[tuple[int, int, Any]] = []
    for index, given in enumerate(sheet.to_python(), start=top):
        cells = [*[""] * left, *given]
        carried = [own for own in carried if own[1] >= index]
        carried += [(n, last, cells[n]) for n, last in merged.get(index, ()) if n < len(cells)]
        for column, _, value in carried:
            cells[column] = value
        yield rows.Row(cells, index + 1, f"{name}, row {index + 1}", f"{key}:{index + 1}")


def write(documents: Iterable[Document], stream: IO[bytes], left_out: LeftOut) -> None:
    """Rows past a sheet's last go on another."""
    from xlsxwriter import Workbook

    from relshot.formats.tables.facts import Fact, facts

    with Workbook(stream, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})

        def new_sheet() -> Any:
            number = len(book.worksheets()) + 1
            sheet = book.add_worksheet("relations" + f" {number}" * (number > 1))
            for column, name in enumerate(Fact._fields):
                sheet.set_column(column, column, _WIDTHS.get(name, 11))
                sheet.write_string(0, column, name, bold)
            sheet.freeze_panes(1, 0)
            return sheet

        sheet, row = new_sheet(), 0
        for fact in facts(encodable(documents, left_out), left_out):
            sheet, row = (new_sheet(), 1) if row == _MOST_ROWS else (sheet, row + 1)
            for column, value in enumerate(fact):
                if not isinstance(value, str):
                    sheet.write(row, column, value)
                elif len(value.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
                    raise InputError(
                        f"{fact.document}: a sentence is over the {_MOST_CHARACTERS:,} characters "
                        "that an Excel cell holds. Write CSV or Parquet."
                    )
                elif value.startswith("<r>"):  # XlsxWriter would take it for markup of its own
                    sheet.write_rich_string(row, column, "<", "r", value[2:])
                elif value:
                    sheet.write_string(row, column, value)
