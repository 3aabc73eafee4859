"""Lines of fields, as spreadsheets, scripts and people write them."""

import csv
import math

from skittish.errors import SkittishError
from skittish.formats.files import Line


def delimiter_in(line: str) -> str:
    """A comma comes last, since beside another mark it is a decimal one. A space stands for any run of them."""
    return next((mark for mark in ";\t|," if mark in line.strip()), " ")


def split_fields(line: Line, delimiter: str) -> list[str]:
    """A line's fields, up to the last that is filled. They are not stripped."""
    number, text = line[0], line[1].rstrip()
    if '"' not in text:  # csv.reader takes twice as long
        fields = text.split(None if delimiter == " " else delimiter)
    else:
        try:
            fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise SkittishError(f"line {number}: {error}") from None
    while fields and not fields[-1].strip():
        fields.pop()
    return fields


def to_number(field: str, delimiter: str) -> float:
    """NaN if it is none. Where commas do not separate the fields, they are decimal ones."""
    try:
        return float((field if delimiter == "," else field.replace(",", ".")).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
