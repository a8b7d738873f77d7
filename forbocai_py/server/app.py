"""The server's routes, put together."""

from collections.abc import Iterable

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ..cloud.contract import Problem
from ..protocol.errors import ForbocError
from . import brain, speech
from .guard import Guard, answer
from .options import Options
from .store import Store

_KEEP_ALIVE_SECONDS = 75


def create_app(store: Store, options: Options, routers: Iterable[APIRouter] = ()) -> FastAPI:
    """Return the server, with further `routers`. They answer a `ForbocError` by raising it."""
    app = FastAPI(
        title="Cloud Brain",
        version="1",
        # Their pages load scripts from other hosts. /openapi.json stays.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Problem}},
        separate_input_output_schemas=False,
    )
    app.state.store = store
    app.add_middleware(Guard, store=store, options=options)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server runs and can read its database."""
        with store.reading() as connection:
            connection.execute("SELECT 1 FROM games LIMIT 1").fetchall()
        return {"status": "ok"}

    @app.exception_handler(ForbocError)
    async def refused(_request: Request, error: ForbocError) -> Response:
        return answer(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_request: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
        cause = f"Invalid request ({'; '.join(faults)})."
        return answer(ForbocError("invalid_input", cause, "Send JSON as /openapi.json describes."))

    @app.exception_handler(HTTPException)
    async def unserved(_request: Request, error: HTTPException) -> Response:
        code = {404: "no_route", 413: "input_too_long"}.get(error.status_code, "invalid_input")
        cause = f"The Cloud Brain answered: {error.detail}."
        return answer(ForbocError(code, cause, "See its /openapi.json."), error.status_code)

    for router in (brain.routes(store, options), speech.routes(store, options), *routers):
        app.include_router(router)
    return app


def server_for(app: FastAPI) -> uvicorn.Server:
    """Return what runs `app`. It logs no requests, as those would be a record of players."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=5,
        )
    )
