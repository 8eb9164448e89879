"""Numbered years to box and print, and reading what was printed."""

import io
from contextlib import closing

import openpyxl
import pypdfium2
from msgspec.structs import replace

from guidang_filing.catalogue import write_catalogue
from guidang_filing.printing.forms import FORMS, write_form
from guidang_filing.printing.selection import Selection
from guidang_filing.volumes import list_volumes, volume_lines
from guidang_gateway.register.deletion import delete_record
from guidang_shared.register.review.changes import rewrite
from guidang_shared.register.scope import Scope
from tests.registers import add, listed, number, row


def file_items(register, pages, category="行政", date="20060305"):
    """Number a record of each title, with that many pages."""
    batch = add(register, *(row(title, date, category=category) for title in pages))
    for record in listed(register, batch=batch):
        alter(register, record, pages=pages[record.fields.title])
    number(register)


def alter(register, record, **values):
    with register.write() as connection:
        rewrite(connection, "changed", [replace(record, **values)])


def delete(register, record):
    delete_record(Scope(register), record.id, "admin", True, False, [], 0)


def printed(register, form, year="2006", **which):
    write_form(out := io.BytesIO(), Scope(register), FORMS[form], Selection(year, **which))
    return out.getvalue()


def texts(pdf):
    """Of each page, without white space."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        return ["".join(page.get_textpage().get_text_bounded().split()) for page in document]


def pictures(pdf, scale=0.7):
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        return [page.render(scale).to_pil().copy() for page in document]


def catalogue_sheet(register):
    scope = Scope(register)
    (volume,) = list_volumes(scope)
    write_catalogue(out := io.BytesIO(), [(volume, volume_lines(scope, volume))])
    return openpyxl.load_workbook(out).active
