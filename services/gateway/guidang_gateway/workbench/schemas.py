"""The shapes of the workbench's query strings and request bodies."""

from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, post_load, validate
from msgspec import Struct

from guidang_gateway.openapi import returns
from guidang_gateway.register.counts import FACETS
from guidang_gateway.schemas import MAX_PAGE, PageQuery, WaitQuery, id_field, text_field
from guidang_shared.documents import MAX_FIELD_CHARS, PartRole
from guidang_shared.learned.model import Method
from guidang_shared.messages import say
from guidang_shared.register.review.changes import CHUNK
from guidang_shared.register.review.search import Status
from guidang_shared.review.archival_codes import STANDARD_PATTERN
from guidang_shared.review.concerns import CONCERNS, Proposal
from guidang_shared.scheme.mistakes import Cause

MAX_GROUP = 200
MAX_NAME = 100
MAX_SERIAL = 2**53


class Refusal(Struct):
    """A problem document that says by `code` what to do, such as stale, shorter or numbered."""

    type: str
    title: str
    status: int
    detail: str
    code: str
    params: dict[str, Any]
    ids: list[str] | None = None
    records: int | None = None
    changes: list[Proposal] | None = None
    mistakes: list[Cause] | None = None
    categories: list[str] | None = None
    damaged: bool | None = None


REFUSED = returns(Refusal, "Nothing has changed", "application/problem+json")


def _one_of(choices: Any, **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(list(choices)), **options)


def _year(least: int = 1, **options: Any) -> fields.Integer:
    return fields.Integer(validate=validate.Range(least, 9999), **options)


def _flag(description: str, default: bool = False) -> fields.Boolean:
    return fields.Boolean(load_default=default, metadata={"description": description})


def _limit(default: int, most: int = MAX_PAGE) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(1, most))


def _spot_check(description: str) -> fields.Integer:
    in_range = validate.Range(1, MAX_SERIAL)
    return fields.Integer(validate=in_range, metadata={"description": description})


def _version() -> fields.String:
    return text_field(load_default="active", metadata={"description": "A version, or `active`"})


_SEARCHED = "Words in the title, number, author, year, file name, archival codes or ids"


class FilterQuery(Schema):
    status = _one_of(get_args(Status), load_default="all")
    batch = id_field()
    category = text_field()
    period = text_field()
    year = _year(0, metadata={"description": "0 for an unknown year"})
    reason = text_field(metadata={"description": "The code of a reason for review"})
    q = text_field(100, metadata={"description": _SEARCHED})
    due = _year(metadata={"description": "The year in which appraisal falls due"})
    overdue = _flag("With `due`, earlier years too")
    without_examples = _flag("Leave out those to practise on, unless `batch` names them")
    spot_check = _spot_check("Only the records that this spot check drew, in the order drawn")


class RecordsQuery(FilterQuery):
    cursor = text_field(metadata={"description": "`next` from the previous page"})
    limit = _limit(50)


class CountsQuery(FilterQuery):
    by = _one_of(("status", *FACETS), load_default="status")


class AlikeQuery(FilterQuery):
    limit = _limit(MAX_GROUP, MAX_GROUP)


class ExportQuery(FilterQuery):
    format = _one_of(("xlsx", "csv"), load_default="xlsx")


class LogQuery(Schema):
    cursor = fields.Integer(validate=validate.Range(1, MAX_SERIAL))
    limit = _limit(50)


class Confirming(Schema):
    confirm_replace = _flag("It is meant that someone else's decision is replaced")
    confirm_unusual = _flag("It is meant that a title, date or 密级 goes, or a date is unlikely")
    confirm_shorter = _flag("It is meant that a record falls due sooner")

    @post_load
    def _gather(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        confirmed = {concern for concern in CONCERNS if data.pop(f"confirm_{concern}")}
        return {**data, "confirmed": confirmed}


class ImportQuery(Confirming):
    accept_unchanged = _flag("Doubtful rows that were left as they are count as accepted")
    spot_check = _spot_check("With `accept_unchanged`, so do its unchecked rows")
    dry_run = _flag("Only report what the sheet would do")


class _NumberAsText(fields.String):
    """Text, since "" clears it. A program may as well send the number that a record gave it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(validate=validate.Length(max=20), **options)

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> str:
        text = str(value) if type(value) is int else value
        return super()._deserialize(text, *arguments, **options)


class SeenRecord(Schema):
    id = id_field(required=True)
    revision = text_field(required=True)
    title = text_field(MAX_FIELD_CHARS)
    doc_number = text_field(MAX_FIELD_CHARS)
    author = text_field(MAX_FIELD_CHARS)
    date = text_field()
    event_date = text_field(metadata={"description": "Of the event from which the period runs"})
    secrecy = text_field(metadata={"description": "密级"})
    pages = _NumberAsText(metadata={"description": "页数"})
    filing_year = _NumberAsText(metadata={"description": "年度, if not that of the date"})
    remarks = text_field(MAX_FIELD_CHARS, metadata={"description": "备注"})


class DecisionRequest(Confirming):
    records = fields.List(
        fields.Nested(SeenRecord), required=True, validate=validate.Length(1, CHUNK)
    )
    category = text_field()
    period = text_field()
    clause = text_field(
        MAX_FIELD_CHARS, metadata={"description": "Its id; it sets the category and the period"}
    )
    distinct = fields.Boolean(metadata={"description": "Each is a document of its own, no copy"})


class ClausesQuery(Schema):
    version = _version()


class SchemeQuery(Schema):
    format = _one_of(("json", "sheets", "xlsx"), load_default="json")


class VersionQuery(Schema):
    base = _version()


class CandidateQuery(WaitQuery, VersionQuery):
    name = text_field(MAX_NAME, metadata={"description": "What to call the candidate"})
    method = _one_of(get_args(Method))
    precision = fields.Float(validate=validate.Range(0.5, 1, max_inclusive=False))
    encoder = fields.Boolean(metadata={"description": "Use the pretrained encoder"})


class TrainQuery(CandidateQuery):
    corrections = _flag("Learn from the reviewed records", default=True)
    fresh = _flag("Drop the base's scheme and examples, and take the categories from the files")
    without = fields.List(
        fields.String(), load_default=(), metadata={"description": "Drop this file's examples"}
    )


class SchemeJobQuery(CandidateQuery):
    corrections = _flag("Learn from all reviewed records, and not only from those in the base")


class SchemeCheckQuery(VersionQuery):
    drop = fields.List(fields.String(), metadata={"description": "Drop this category's rows"})
    move = fields.List(fields.String(), metadata={"description": "Move this category's rows…"})
    to = fields.List(fields.String(), metadata={"description": "…to this one"})

    @post_load
    def _gather(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        drop, move, to = (data.pop(key, []) for key in ("drop", "move", "to"))
        if len(move) != len(to):
            raise ValidationError([say("moves_unpaired", "Give one for each `move`.")], "to")
        return {**data, "moves": {**dict(zip(move, to, strict=True)), **dict.fromkeys(drop)}}


class NameRequest(Schema):
    name = text_field(MAX_NAME, required=True)


class JobsQuery(PageQuery):
    kind = _one_of(("train", "dry_run", "reclassify", "number", "destroy"))
    version = text_field(metadata={"description": "Only those that made or tried this snapshot"})


class BatchRequest(Schema):
    batch = id_field()


class SpotCheckRequest(BatchRequest):
    size = _limit(50, CHUNK)


class ReclassifyRequest(BatchRequest):
    confirm_shorter = _flag("Let records fall due sooner, instead of sending them to review")


class DryRunRequest(BatchRequest):
    version = _version()


class ChangesQuery(PageQuery):
    shorter = _flag("Only those whose period would become shorter")


class TryRequest(Schema):
    version = _version()
    title = text_field(MAX_FIELD_CHARS, required=True)
    doc_number = text_field()
    author = text_field()
    date = text_field()


class Numbered(BatchRequest):
    pattern = text_field(100, load_default=STANDARD_PATTERN)
    year = _year(0, metadata={"description": "The filing year; 0 for an unknown one"})


_FONDS_NUMBER = {"description": "What {fonds} becomes; without it, the code of the fonds"}


class PlanQuery(Numbered):
    fonds_number = text_field(30, load_default="", metadata=_FONDS_NUMBER)


class NumberingRequest(Numbered):
    fonds = text_field(30, load_default="", metadata=_FONDS_NUMBER)
    records = fields.Integer(
        validate=validate.Range(0, MAX_SERIAL),
        metadata={"description": "The plan's `ready`; the job fails if it is no longer so"},
    )
    confirm_fonds = _flag("It is meant that a fonds differs from a known one only as 194 from 0194")


class CatalogueQuery(Schema):
    fonds_number = text_field()
    year = _year()
    period = text_field()


class DueQuery(BatchRequest):
    due = _year(required=True, data_key="year")
    overdue = _flag("Earlier years too")


class NotFiledQuery(BatchRequest):
    year = _year(0, metadata={"description": "0 for an unknown year"})


class DeletionQuery(Schema):
    confirm_numbered = _flag("It is meant that records with archival codes are deleted")


class RecordDeletionQuery(DeletionQuery):
    confirm_shared = _flag("It is meant that other records lose their files with it")


class PictureQuery(Schema):
    side = fields.Integer(
        load_default=1_800, validate=validate.Range(64, 3_000),
        metadata={"description": "The most pixels on its longer side"},
    )  # fmt: skip


class _SeenRecord(Schema):
    id = id_field(required=True)
    revision = text_field(required=True)


class _PageOfRecord(Schema):
    record = id_field(required=True)
    page = fields.Integer(required=True, validate=validate.Range(1, MAX_SERIAL))
    role = _one_of(get_args(PartRole), metadata={"description": "If it is to change"})


class _NewItem(Schema):
    id = id_field(metadata={"description": "The id that it had before, when undoing"})
    pages = fields.List(fields.Nested(_PageOfRecord), required=True, validate=validate.Length(1))


class RegroupingRequest(Schema):
    records = fields.List(
        fields.Nested(_SeenRecord), required=True, validate=validate.Length(1, MAX_GROUP)
    )
    items = fields.List(
        fields.Nested(_NewItem), required=True, validate=validate.Length(1, MAX_GROUP),
        metadata={"description": "Together they have each page of the records once"},
    )  # fmt: skip
    confirm_reviewed = _flag("Discard the decisions that people have made on the records")
