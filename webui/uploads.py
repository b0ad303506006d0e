"""The files of a multipart request. They are held in memory, and only until the reply."""

import io
from typing import IO, Any

from flask import Request, request

from trialsift.expander.expansion.intake import File
from trialsift.model.reports.limits import MAX_BYTES

MAX_BODY_BYTES = 1_000_000
TOO_LARGE = (
    f"The request is too large. Text may have {MAX_BODY_BYTES // 10**6} MB, and uploaded files "
    f"{MAX_BYTES // 10**6} MB in all; upload a long text as a file, or give fewer files."
)


class UploadingRequest(Request):
    @property  # type: ignore[misc]
    def max_content_length(self) -> int | None:  # type: ignore[override]
        takes_files = self.mimetype == "multipart/form-data" and not self.path.startswith(("/es/", "/lab/"))
        return MAX_BYTES + MAX_BODY_BYTES if takes_files else super().max_content_length

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        # The default would write a large report to the disk.
        return io.BytesIO()


def uploads() -> dict[str, list[File]]:
    """By the name of their field. A form with no file chosen sends one part without a name or content."""
    found: dict[str, list[File]] = {}
    for field, upload in request.files.items(multi=True):
        upload.seek(0)
        if (data := upload.read()) or upload.filename:
            found.setdefault(field, []).append((upload.filename or "", data))
    return found
