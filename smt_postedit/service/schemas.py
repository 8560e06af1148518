"""The bodies of requests and answers, from which the OpenAPI description is made."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from smt_postedit.text.edits import Edit, Kind

MOST_ITEMS = 10_000
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Chance = Annotated[float, Field(ge=0, le=1)]
Value = str | bool | int | float


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for the default


class Options(_Request):
    min_confidence: Chance | None = Field(None, description="Make only the edits that are this sure.")
    only: list[Kind] = Field(default_factory=list, description="Make only these kinds of edit.")
    skip: list[Kind] = Field(default_factory=list, description="Leave out these kinds of edit.")


class CorrectRequest(Options):
    text: Text = Field(description="One or more lines. No edit crosses a line.")
    terms: list[Text] = Field(default_factory=list, max_length=MOST_ITEMS, description="Terms for this request only.")
    suggest: bool = Field(False, description="Also list near misses.")


class CorrectAnswer(BaseModel):
    text: str
    edits: list[Edit]
    suggestions: list[Edit]


class TranscriptOptions(Options):
    filename: str = Field("upload", max_length=255, description="Its suffix helps to tell the format.")
    format: str | None = Field(None, description="Where the name and the content do not tell it.")
    encoding: str | None = Field(None, description="For a file that is not UTF-8 and has no byte-order mark.")
    edits: bool = Field(False, description="Answer with JSON: the file in base64, its edits, and notes.")


class ExtraEntry(_Request):
    name: Text
    id: Text | int = ""
    aliases: list[Text] = Field(default_factory=list, max_length=100)
    popularity: float = 0
    fields: dict[str, Value | list[Value]] = Field(default_factory=dict)


class ResolveRequest(_Request):
    mentions: list[Text | list[Text]] = Field(max_length=1000, description="Each is a text or an n-best list.")
    top: int = Field(10, ge=1, le=100)
    where: dict[str, Value | list[Value]] = Field(default_factory=dict, description="Fields and their wanted values.")
    extra: list[Text | ExtraEntry] = Field(default_factory=list, max_length=MOST_ITEMS, description="For this request.")
    min_score: Chance | None = Field(None, description="How sure a match must be.")
    rewrite: bool = Field(False, description="Rewrite each mention with the model first.")


class Match(BaseModel):
    id: str
    name: str
    score: float
    fields: dict[str, str] = {}


class Resolution(BaseModel):
    mention: str
    status: Literal["match", "ambiguous", "none"]
    matches: list[Match]


class ResolveAnswer(BaseModel):
    results: list[Resolution]


class NewPair(_Request):
    raw: Text = Field(max_length=100_000, description="What the recogniser wrote, not what this service made of it.")
    corrected: Text = Field(max_length=100_000)
    id: str = Field("", max_length=200, pattern=r"^[^\x00-\x1f]*$", description="To replace or forget the pair by.")


class CorrectionsRequest(_Request):
    pairs: list[NewPair] = Field(min_length=1, max_length=MOST_ITEMS)


class CorrectionsAnswer(BaseModel):
    ids: list[str]


class Health(BaseModel):
    status: Literal["ok", "degraded"] = Field(description="Degraded: it answers, but cannot learn or reload.")
    model: str | None = Field(description="Changes with each version of the model.")
    index: str | None
    pending_corrections: int
    learning: bool


class Problem(BaseModel):
    error: str
