"""The shapes of query strings and small request bodies."""

from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, validate

from guidang_gateway.waiting import MAX_WAIT_SECONDS
from guidang_shared.documents import MAX_FIELD_CHARS
from guidang_shared.messages import Message, say
from guidang_shared.records import State
from guidang_shared.register.ids import ID_PATTERN
from guidang_shared.register.tokens import TokenRole
from guidang_shared.text.person_names import MAX_NAME_CHARS, is_name

MAX_PAGE = 1_000


class _Pattern(validate.Regexp):
    """Complains with a message, where marshmallow's own takes only a string."""

    def __init__(self, regex: str, complaint: Message) -> None:
        super().__init__(regex)
        self._complaint = complaint

    def __call__(self, value: Any) -> Any:
        if not self.regex.match(value):
            raise ValidationError([self._complaint])
        return value


PRINTABLE = _Pattern(
    r"^[^\x00-\x1f\ud800-\udfff]*$(?!\n)", say("control_character", "Has a control character.")
)
FONDS_CODE = _Pattern(
    r"^\w[\w.-]{0,29}\Z", say("bad_fonds_code", "Use up to 30 letters, digits and . - only.")
)
_ID = _Pattern(ID_PATTERN, say("not_an_id", "Not an id."))


def _check_name(name: str) -> None:
    if not is_name(name):
        complaint = say(
            "bad_token_name",
            "Use up to {limit} letters, digits, spaces and · . @ - ' ( ), and begin with a letter "
            "or a digit.", limit=MAX_NAME_CHARS,
        )  # fmt: skip
        raise ValidationError([complaint])


def id_field(**options: object) -> fields.String:
    return fields.String(validate=_ID, **options)  # type: ignore[arg-type]


def text_field(longest: int = 200, **options: object) -> fields.String:
    return fields.String(validate=[validate.Length(max=longest), PRINTABLE], **options)  # type: ignore[arg-type]


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(min=0),
        metadata={
            "description": f"Seconds to wait for the result; {MAX_WAIT_SECONDS} at most count"
        },
    )


class DocumentQuery(WaitQuery):
    join = fields.Boolean(
        load_default=False, metadata={"description": "Take a ZIP file as the files of one item"}
    )


class BatchQuery(WaitQuery):
    name = text_field(metadata={"description": "A name to know the batch by"})
    example = fields.Boolean(
        load_default=False,
        metadata={"description": "To practise on; never numbered or learned from"},
    )
    split = fields.Boolean(
        load_default=False,
        metadata={"description": "A file, or a folder of page images, may hold several documents"},
    )
    join = fields.Boolean(
        load_default=False, metadata={"description": "Each folder or ZIP file is one item"}
    )


class ResentQuery(Schema):
    batch = fields.List(id_field(), required=True, validate=validate.Length(max=100))


class PageQuery(Schema):
    cursor = id_field(metadata={"description": "`next` from the previous page"})
    limit = fields.Integer(load_default=100, validate=validate.Range(1, MAX_PAGE))


class SourceQuery(PageQuery):
    source_id = fields.String(required=True, validate=validate.Length(1, MAX_FIELD_CHARS))


class TaskListQuery(PageQuery):
    state = fields.String(required=True, validate=validate.OneOf(get_args(State)))
    batch = id_field()


class StatusRequest(Schema):
    ids = fields.List(text_field(), required=True, validate=validate.Length(max=MAX_PAGE))


class ResultsQuery(Schema):
    format = fields.String(load_default="jsonl", validate=validate.OneOf(["jsonl", "xlsx", "csv"]))
    with_input = fields.Boolean(
        load_default=False,
        metadata={"description": "Each line becomes {document or rejected, record}"},
    )


class PublishQuery(Schema):
    activate = fields.Boolean(load_default=False)


class RollbackQuery(Schema):
    to = text_field(metadata={"description": "Refuse, unless this is the version that it goes to"})


class TokenRequest(Schema):
    name = fields.String(required=True, validate=_check_name)
    role = fields.String(required=True, validate=validate.OneOf(get_args(TokenRole)))
    fonds = fields.List(
        fields.String(validate=FONDS_CODE),
        validate=validate.Length(1, MAX_PAGE),
        allow_none=True,
        metadata={"description": "The codes of the fonds that it may see; without it, all"},
    )


class RestoreRequest(Schema):
    last_codes = fields.List(
        text_field(), load_default=list, metadata={"description": "The last of each series"}
    )
    revoke = fields.List(text_field(), load_default=list, metadata={"description": "By name"})
    confirm_new_series = fields.Boolean(
        load_default=False, metadata={"description": "A code may be of a series that is not known"}
    )
