"""The page and its requests. Work that computes runs on threads, so that one match never holds up another."""

import asyncio
import itertools
import json
import mimetypes
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..engine.randomness import derive
from ..support.checks import InputError, seed_key, shown
from ..support.torch_threads import one_torch_thread
from .advice_page import Advisers, step, table_of
from .analysis_queue import AnalysisQueue
from .browser_match import Match
from .limits import MAX_MATCHES, MAX_REQUEST, MAX_REVIEWS, MAX_UPLOAD, BusyError, RefusalError, Shelf
from .lobby import rulebook, setup
from .reviews import Review
from .roster import Roster
from .uploads import Upload
from .wording import without_rule_numbers

_STATIC = Path(__file__).with_name("static")
# On Windows the registry may give these files types that browsers refuse.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def _reply(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


def _refuse(request: Request, error: Exception) -> Response:
    reply = _reply({"error": without_rule_numbers(str(error))}, getattr(error, "status", 400))
    if isinstance(error, BusyError):
        reply.headers["Retry-After"] = "1"
    return reply


async def _body(request: Request, limit: int) -> bytes:
    refusal, body = RefusalError(413, f"this request may have at most {limit:,} bytes"), bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)


async def _data(request: Request) -> object:
    body = await _body(request, MAX_REQUEST)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("the request is not JSON") from None


def _number(request: Request, name: str) -> Any:
    text = request.query_params.get(name)
    if text is not None and not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise InputError(f"{name} must be a whole number, not {shown(text)}")
    return None if text is None else int(text)


async def _computed(work: Callable[[], object]) -> Response:
    # A new thread's matrix products ignore the process's limit until that thread sets it too.
    return await run_in_threadpool(one_torch_thread()(lambda: _reply(work())))


async def _while_awaited(request: Request, work: Coroutine[Any, Any, object]) -> Response:
    """Reply with the result of `work`, or cancel it if the page hangs up first."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    task, watch = asyncio.create_task(work), asyncio.create_task(hang_up())
    await asyncio.wait([task, watch], return_when=asyncio.FIRST_COMPLETED)
    watch.cancel()
    if task.cancel():
        raise ClientDisconnect
    return _reply(task.result())


def _posted(path: str, work: Callable[[object], object]) -> Route:
    async def answer(request: Request) -> Response:
        data = await _data(request)
        return await _computed(lambda: work(data))

    return Route(path, answer, methods=["POST"])


class Table:
    """The server's open matches and reviews, with the routes that reach them."""

    def __init__(self, roster: Roster, analyses: AnalysisQueue, seed: int | None, game: str | None) -> None:
        self._roster, self._analyses, self._lobby = roster, analyses, setup(roster, game)
        self._matches, self._reviews = Shelf[Match]("match", MAX_MATCHES), Shelf[Upload]("review", MAX_REVIEWS)
        self._key, self._count = None if seed is None else seed_key(seed), itertools.count()

    def app(self) -> Starlette:
        for suffix, media_type in _TYPES.items():
            mimetypes.add_type(media_type, suffix)
        routes = [
            Route("/api/setup", lambda _: _reply(self._lobby)),
            _posted("/api/rules", rulebook),
            Route("/api/matches", self._new_match, methods=["POST"]),
            Route("/api/matches/{key}", self._state),
            Route("/api/matches/{key}", self._close, methods=["DELETE"]),
            Route("/api/matches/{key}/moves", self._move, methods=["POST"]),
            Route("/api/matches/{key}/hint", self._hint),
            Route("/api/matches/{key}/record", self._record),
            Route("/api/reviews", self._new_review, methods=["POST"]),
            Route("/api/reviews/{key}", self._summary),
            Route("/api/reviews/{key}", self._close, methods=["DELETE"]),
            Route("/api/reviews/{key}/scenes", self._scenes),
            Route("/api/reviews/{key}/analysis", self._analysis),
            Route("/api/reviews/{key}/matches", self._play_on, methods=["POST"]),
            _posted("/api/advise/table", table_of),
            _posted("/api/advise/step", step),
            _posted("/api/advise/advice", Advisers(self._roster).advice),
            Route("/advise", lambda _: FileResponse(_STATIC / "advise.html")),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ]
        refused = dict.fromkeys((InputError, RefusalError, ClientDisconnect), _refuse)
        return Starlette(routes=routes, exception_handlers=refused)

    def _match(self, request: Request) -> Match:
        return self._matches.get(request.path_params["key"])

    def _place(self, request: Request) -> tuple[Upload, int]:
        upload, match = self._reviews.get(request.path_params["key"]), _number(request, "match")
        return upload, upload.first if match is None else match

    async def _review(self, request: Request) -> Review:
        upload, match = self._place(request)
        return await run_in_threadpool(upload.review, match)

    async def _opened(self, make: Callable[[int | None], Match]) -> Response:
        def begin() -> object:
            match = make(None if self._key is None else derive(self._key, next(self._count)) % 2**64)
            return {**match.opening(), "key": self._matches.add(match)}

        return await _computed(begin)

    async def _new_match(self, request: Request) -> Response:
        return await self._opened(partial(Match, self._roster, await _data(request)))

    async def _play_on(self, request: Request) -> Response:
        order = await _data(request)
        return await self._opened(partial(Match.from_review, self._roster, await self._review(request), order))

    async def _state(self, request: Request) -> Response:
        return await _computed(self._match(request).state)

    async def _move(self, request: Request) -> Response:
        match, move = self._match(request), await _data(request)
        return await _computed(lambda: match.move(move))

    async def _hint(self, request: Request) -> Response:
        return await _computed(self._match(request).hint)

    async def _record(self, request: Request) -> Response:
        match = self._match(request)
        line = await run_in_threadpool(match.record)
        headers = {"Content-Disposition": f'attachment; filename="{match.game}.jsonl"'}
        return Response(line, headers=headers, media_type="application/jsonl")

    async def _close(self, request: Request) -> Response:
        for shelf in (self._matches, self._reviews):
            shelf.remove(request.path_params["key"])
        return _reply({})

    async def _new_review(self, request: Request) -> Response:
        match, contents = _number(request, "match"), await _body(request, MAX_UPLOAD)

        def begin() -> object:
            upload = Upload(self._roster, contents, match)
            return {"key": self._reviews.add(upload), "skipped": upload.skipped}

        return await _computed(begin)

    async def _summary(self, request: Request) -> Response:
        upload, match = self._place(request)
        return await _computed(lambda: upload.summary(match))

    async def _scenes(self, request: Request) -> Response:
        review = await self._review(request)
        return await _computed(lambda: review.scenes(_number(request, "deal"), _number(request, "seat")))

    async def _analysis(self, request: Request) -> Response:
        review = await self._review(request)
        return await _while_awaited(request, self._analyses.decisions(review, _number(request, "deal")))
