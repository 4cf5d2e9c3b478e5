"""The one place where errors become a status and `{"error": sentence}`."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from plyproof.errors import InputError, PlyproofError, Reverted, quote
from plyproof.redaction import one_line, redact

_NUMBERED = ("bot", "match", "dispute", "page")


class Refusal(Exception):
    def __init__(self, status: int, sentence: str, retry_after: int | None = None) -> None:
        super().__init__(sentence)
        self.status, self.retry_after = status, retry_after

    def response(self) -> JSONResponse:
        headers = {"Retry-After": str(self.retry_after)} if self.retry_after else None
        return JSONResponse({"error": redact(str(self))}, self.status, headers)


def answer_errors(app: FastAPI) -> None:
    async def answer(_: Request, error: Exception) -> JSONResponse:
        return _as_refusal(error).response()

    for kind in (Refusal, PlyproofError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, answer)


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case InputError():
            return Refusal(400, str(error))
        case Reverted():
            return Refusal(409, str(error))
        case PlyproofError():
            return Refusal(503, str(error))
        case RequestValidationError():
            return Refusal(422, _fault(error.errors()[0]))
        case HTTPException():
            return Refusal(error.status_code, f"{error.detail}.")
    return Refusal(500, "This is a bug in plyproof. The terminal that runs the site shows where.")


def _fault(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return "The body is not valid JSON."
    field = ".".join(map(str, fault["loc"][1:]))
    if fault["loc"][0] != "body" and field in _NUMBERED:
        given = quote(str(fault["input"]))
        return f"There is no {field} {given}. A {field} goes by its number: 1, 2, 3 and so on."
    return f"The {f'field {quote(field)}' if field else 'body'} is wrong. {one_line(fault['msg'])}."
