"""A stand-in for ClinicalTrials.gov that follows its API's specification, and misbehaves when told to."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from studies import as_json, as_zip, members

PARAMETERS = {"format", "query.cond", "filter.overallStatus", "filter.advanced", "filter.ids", "fields"}
PAGING = {"countTotal", "pageSize", "pageToken"}
CHANGED_SINCE = re.compile(r"AREA\[LastUpdatePostDate\]RANGE\[(\d{4}-\d\d-\d\d),MAX\]")


class RegistryDouble(ThreadingHTTPServer):
    """`faults` says what goes wrong with each coming request.

    That is an HTTP status, "empty", "last" (no token, though more remain), "stall", "cut", None, or
    the studies that a refresh then puts in place. `/version` is neither counted nor faulty.
    """

    def __init__(self, studies=(), page_size=1000):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v2"
        self.studies = list(studies)
        self.page_size = page_size
        self.faults = []
        self.refreshes = 0
        self.data_timestamp = None
        self.requests = []
        self.go_on = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on a stall."""

    def page(self, params, fault):
        matching = [study for study in self.studies if matches(study["protocolSection"], params)]
        start = int(params.get("pageToken", "0").rpartition("-")[2])
        end = start if fault == "empty" else start + min(int(params.get("pageSize", 10)), self.page_size)
        page = {"studies": matching[start:end]}
        if params.get("fields") == "NCTId":
            page["studies"] = [
                {"protocolSection": {"identificationModule": {"nctId": id_of(study["protocolSection"])}}}
                for study in page["studies"]
            ]
        if params.get("countTotal") == "true" and "pageToken" not in params:
            page["totalCount"] = len(matching)
        if end < len(matching) and fault != "last":
            page["nextPageToken"] = f"{self.refreshes}-{end}"
        return page


def id_of(protocol):
    return protocol["identificationModule"]["nctId"]


def gone_stale(study):
    """As the registry shows it after two years without verification, with no new date."""
    status = study["protocolSection"]["statusModule"]
    changed = status | {"overallStatus": "UNKNOWN", "lastKnownStatus": status["overallStatus"]}
    return {"protocolSection": study["protocolSection"] | {"statusModule": changed}}


def matches(protocol, params):
    status = protocol.get("statusModule", {})
    updated = status.get("lastUpdatePostDateStruct", {}).get("date", "")
    since = CHANGED_SINCE.fullmatch(params["filter.advanced"])[1] if "filter.advanced" in params else ""
    statuses = params.get("filter.overallStatus")
    conditions = json.dumps(protocol.get("conditionsModule")).lower()
    return (
        any(words.strip('"').lower() in conditions for words in params.get("query.cond", "").split(" OR "))
        and ("filter.ids" not in params or id_of(protocol) in re.split("[,|]", params["filter.ids"]))
        and (statuses is None or status.get("overallStatus") in re.split("[,|]", statuses))
        and updated >= since
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, address = self.server, urlsplit(self.path)
        params = dict(parse_qsl(address.query))
        if address.path == "/api/v2/version":
            dated = {"dataTimestamp": registry.data_timestamp} if registry.data_timestamp else {}
            self.reply(200, as_json({"apiVersion": "2.0.5", **dated}))
            return
        registry.requests.append({**params, "agent": self.headers["User-Agent"]})
        fault = registry.faults.pop(0) if registry.faults else None
        if fault == "stall":
            registry.go_on.wait(120)
        if isinstance(fault, list):
            registry.studies, registry.refreshes = fault, registry.refreshes + 1
        if isinstance(fault, int):
            self.reply(fault, b"Not now.")
        elif "pageToken" in params and not params["pageToken"].startswith(f"{registry.refreshes}-"):
            self.reply(400, b"The data have probably changed while you were paginating.")
        elif unknown := params.keys() - PARAMETERS - PAGING:
            self.reply(400, f"{unknown} is an unknown parameter".encode())
        elif address.path == "/api/v2/studies":
            self.reply(200, as_json(registry.page(params, fault)), fault)
        elif address.path == "/api/v2/studies/download" and params == {"format": "json.zip"}:
            self.reply(200, as_zip(members(registry.studies)), fault)
        else:
            self.reply(404, b"Not found.")

    def reply(self, status, body, fault=None):
        """Announces no length, so that only the content shows whether it is whole."""
        self.send_response(status)
        if body.startswith(b"{") and "gzip" in self.headers["Accept-Encoding"]:
            body = gzip.compress(body, 1)
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass
