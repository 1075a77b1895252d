"""The page's addresses. It is given a `Study` and no oracle, so it cannot run one."""

import hashlib
import io
import secrets
import threading
from functools import lru_cache
from urllib.parse import urlencode

from flask import Flask, abort, jsonify, redirect, request, send_file, url_for
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from activelearn import report, sheets
from activelearn.errors import ActiveLearnError
from activelearn.log.runs import last_run
from activelearn.report.decisions import decide
from activelearn.report.lettering import ordered
from activelearn.sheets.files import MOST_BYTES
from activelearn.study import Study, log_of, png, snapshot_of
from activelearn.web import fields
from activelearn.web.actions import Press, Reply, Upload, versions
from activelearn.web.fields import Form
from activelearn.web.guard import Guard
from activelearn.web.page import contents, count_spoiled, in_address, live_version
from activelearn.web.view import View, chosen_label, read_view

MOST_TYPED_BYTES = 5_000_000
MOST_FIELDS = 20_000
KEPT_REPLIES = 200


def create_app(study: Study, name: str, guard: Guard, batch_size: int = 1) -> Flask:
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=MOST_BYTES + MOST_TYPED_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_TYPED_BYTES,
        MAX_FORM_PARTS=MOST_FIELDS,
    )
    guard.protect(app)
    site = Site(study, name, guard, batch_size)
    app.get("/")(site.page)
    app.post("/")(site.press)
    app.get("/version")(site.version)
    app.get("/progress")(site.progress)
    app.get("/map.png")(site.picture)
    app.get("/report.html")(site.report)
    app.get("/<any(pending, trials):kind>.<any(csv, xlsx):format>")(site.sheet)
    app.register_error_handler(HTTPException, _plainly)
    app.register_error_handler(ActiveLearnError, _plainly)
    return app


class Site:
    # Matplotlib, the lazily fitted map and caught warnings each allow one thread at a time.
    _lock = threading.RLock()

    def __init__(self, study: Study, name: str, guard: Guard, batch_size: int) -> None:
        self._study, self._log, self._name, self._guard = study, log_of(study), name, guard
        self._batch_size = batch_size
        self._id = secrets.token_hex(4)  # by which an open page notices a restart
        shared = report.environment()
        assert shared.loader is not None
        loader = ChoiceLoader([PackageLoader("activelearn.web"), shared.loader])
        self._templates = shared.overlay(loader=loader)
        self._replies: dict[str, Reply] = {}
        self._last: tuple[bytes, str, Reply] | None = None
        self._drawn = lru_cache(maxsize=8)(self._draw)

    def page(self) -> str:
        """A reply is shown once. After that, the address gives the present state in its view."""
        reply = self._replies.pop(request.args.get("after", ""), None)
        return self._render(reply or Reply(in_address(request.args)))

    def press(self) -> Response:
        form = request.form.to_dict()
        if not self._guard.made_form():
            if "Origin" not in request.headers:
                abort(403, "This form is not the page's own, so nothing was changed.")
            # The guard has checked the Origin: this is our page, from before a restart.
            said = "This page was out of date, so nothing was changed. Check it, and press again."
            reply = Reply(fields.drafts(form), [said], "refused")
            return Response(self._render(reply), 403, mimetype="text/html")
        file = request.files.get("sheet")
        name = secure_filename(file.filename or "")[-100:] if file else ""
        upload = Upload(name or "sheet", file.read()) if file else None
        digest = hashlib.sha256(repr(form).encode() + (upload.data if upload else b"")).digest()
        with self._lock:
            # A browser shows only the answer to a double click's second half: give it the first's.
            if self._last is not None and self._last[:2] == (digest, self._handled()):
                reply = self._last[2]
            else:
                reply = Press(self._study, form, upload).carry_out()
                self._last = None if reply.tone == "refused" else (digest, self._handled(), reply)
            key = secrets.token_urlsafe(9)
            self._replies[key] = reply
            if len(self._replies) > KEPT_REPLIES:
                del self._replies[next(iter(self._replies))]
        query = urlencode(in_address(reply.typed) | {"after": key})
        return redirect(f"/?{query}#here", 303)

    def version(self) -> Response:
        with self._lock, self._log.reading():
            version = live_version(self._log.version, last_run(self._log))
            return jsonify(version=version, handled=self._handled(), server=self._id)

    def progress(self) -> str:
        with self._lock:
            spoiled, summary = count_spoiled(self._log), self._study.summary()
            return self._filled("progress.html", study_summary=summary, spoiled=spoiled)

    def picture(self) -> Response:
        with self._lock:
            with self._log.reading():
                version = self._log.version
            return Response(self._drawn(version, tuple(request.args.items())), mimetype="image/png")

    def report(self) -> Response:
        with self._lock:
            view = self._view(request.args)
            text = report.render(
                self._study,
                title=self._name,
                axes=view.axes,
                at=view.holds.at,
                window=chosen_label(request.args, snapshot_of(self._study).map),
            )
        return self._download(text.encode(), "report.html")

    def sheet(self, kind: str, format: str) -> Response:
        write = sheets.pending if kind == "pending" else sheets.export
        with self._lock:
            return self._download(write(self._study, format=format).data, f"{kind}.{format}")

    def _handled(self) -> str:
        return versions(self._log)["handled"]

    def _view(self, form: Form) -> View:
        return read_view(form, snapshot_of(self._study).map)

    def _render(self, reply: Reply) -> str:
        with self._lock:
            return self._filled(
                "page.html",
                **contents(self._study, reply),
                batch_size=self._batch_size,
                csrf=self._guard.form_token,
                server=self._id,
                url_for=url_for,
            )

    def _filled(self, template: str, **given: object) -> str:
        return ordered(self._templates.get_template(template).render(given, name=self._name))

    def _draw(self, version: int, query: tuple[tuple[str, str], ...]) -> bytes:
        """`version` only keeps the cache from giving an old picture."""
        form = dict(query)
        view, columns = self._view(form), 1 if "narrow" in form else None
        if view.holds.point:
            raise ActiveLearnError("Every parameter is held. Leave one or two free to draw.")
        label = chosen_label(form, snapshot_of(self._study).map)
        window = None if label is None else decide(self._study, view.holds, label).window
        return png(self._study.plot(view.axes, view.holds.sliced, columns=columns, window=window))

    def _download(self, data: bytes, ending: str) -> Response:
        name = f"{self._name}-{ending}"
        return send_file(io.BytesIO(data), as_attachment=True, download_name=name)


def _plainly(error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return Response(str(error), 400, mimetype="text/plain")
    said = error.description
    if error.code == 413:
        said = f"A sheet may have {MOST_BYTES // 10**6} MB. Nothing was changed: go back."
    return Response(said, error.code, mimetype="text/plain")
