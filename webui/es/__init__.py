"""The Elasticsearch-compatible endpoint."""

from trialsift.webui.es.views import blueprint

__all__ = ["blueprint"]
