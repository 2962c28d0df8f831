"""Put the web application together, and serve it."""

import logging
import os
import signal
import socket
import ssl
import sys
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy.exc import SQLAlchemyError

from violencezoo import __version__
from violencezoo.errors import ViolenceZooError
from violencezoo.inference.predictor import load
from violencezoo.monitor.loop import describe
from violencezoo.monitor.service import Monitor
from violencezoo.monitor.site import Site, is_loopback
from violencezoo.monitor.tables import Incident
from violencezoo.monitor.urls import RedactingFormatter
from violencezoo.monitor.web.cameras import camera_routes
from violencezoo.monitor.web.guard import Guard
from violencezoo.monitor.web.incidents import incident_routes
from violencezoo.monitor.web.metrics import make_registry
from violencezoo.monitor.web.replies import SiteReply
from violencezoo.monitor.web.uploads import upload_routes
from violencezoo.video.pool import stop_opencv_threads

log = logging.getLogger(__name__)

_STATIC = Path(__file__).parent / "static"


def make_app(monitor: Monitor) -> FastAPI:
    # FastAPI's own documentation pages load scripts from a CDN.
    app = FastAPI(title="violencezoo", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, site=monitor.site)
    for routes in (camera_routes(monitor.roster), incident_routes(monitor.store), upload_routes(monitor)):
        app.include_router(routes)
    app.mount("/static", StaticFiles(directory=_STATIC))
    registry = make_registry(monitor)

    @app.exception_handler(SQLAlchemyError)
    @app.exception_handler(OSError)
    def storage_failed(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": f"the storage failed: {describe(error)}"}, 503)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/api/site", tags=["health"])
    def site_summary() -> SiteReply:
        return SiteReply(
            model=monitor.model_name,
            problems=monitor.problems(),
            destinations=len(monitor.senders),
            pending_alerts=monitor.pending_alerts(),
            unmarked_incidents=monitor.store.count(Incident.id, Incident.mark.is_(None)),
            max_upload_bytes=round(monitor.site.max_upload_mb * 1e6),
        )

    @app.get("/healthz", tags=["health"])
    def health(response: Response) -> dict[str, str]:
        """503 while this worker cannot score or store. It needs no login, so it says no more."""
        response.status_code = 200 if monitor.is_healthy else 503
        return {"status": "ok" if response.status_code == 200 else "failing"}

    @app.get("/metrics", tags=["health"], response_class=Response)
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app


def serve(site: Site) -> None:
    """Watch the site's cameras and serve its dashboard, until Ctrl-C or SIGTERM."""
    with _listen(site) as listener:
        site = site.model_copy(update={"port": listener.getsockname()[1]})
        model = site.path(site.model) if site.path(site.model).exists() else site.model
        monitor = Monitor(site, load(model, device=site.device))
        server = _server(site, make_app(monitor))
        _log_safely()
        _suit_many_threads()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), monitor.running():
            log.info("dashboard at %s; incidents are kept in %s", site.url, monitor.store.folder)
            if not site.url.startswith("https") and not is_loopback(site.host):
                log.warning("the login and the pictures cross the network unencrypted; set tls, or use a proxy")
            server.run([listener])


def _listen(site: Site) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
        return socket.create_server((site.host, site.port), family=family)
    except OSError as error:
        cause = describe(error).partition(" (while")[0]
        raise ViolenceZooError(f"cannot listen on {site.host}:{site.port}: {cause}; try another --port") from None


def _server(site: Site, app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=2,
        ssl_certfile=site.path(site.tls.certificate) if site.tls else None,
        ssl_keyfile=site.path(site.tls.key) if site.tls else None,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise ViolenceZooError(f"tls: the certificate and key cannot be loaded: {describe(error)}") from None
    return uvicorn.Server(config)


def _suit_many_threads() -> None:
    stop_opencv_threads()
    if sys.platform == "linux":
        # Otherwise a waking camera preempts the thread that holds the interpreter lock, and all queue up behind it.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _log_safely() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    for name in ("violencezoo", "uvicorn", "asyncio", "sqlalchemy"):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).propagate = False
