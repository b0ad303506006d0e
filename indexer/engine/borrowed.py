"""Reaching the engine through a caller's own client, with its nodes, credentials, TLS and retries."""

import msgspec
from elastic_transport import TransportError

from trialsift.indexer.engine.failures import unreachable
from trialsift.indexer.engine.route import JSON, Call, Reply
from trialsift.model.errors import InputError


class BorrowedClient:
    def __init__(self, client: object) -> None:
        # Imported late: it is slow to load, and a caller who has a client has loaded it already.
        from elasticsearch import Elasticsearch

        if not isinstance(client, Elasticsearch):
            raise InputError(
                f"A {type(client).__name__} cannot stand for the engine; "
                "give its address, or a synchronous elasticsearch.Elasticsearch."
            )
        self._client = client
        self.url = ",".join(sorted(node.base_url for node in client.transport.node_pool.all()))

    def exchange(self, call: Call) -> Reply:
        client = self._client
        # The client keeps its credentials and `options()` to itself, and its own methods refuse OpenSearch.
        headers = client._headers.copy()
        headers.update({"accept": JSON, "content-type": call.content_type})
        try:
            meta, body = client.transport.perform_request(
                call.method,
                call.target,
                body=call.body,
                headers=headers,
                request_timeout=call.timeout,
                max_retries=client._max_retries,
                retry_on_status=client._retry_on_status,
                retry_on_timeout=client._retry_on_timeout,
            )
        except TransportError as error:
            raise unreachable(self.url, error, "your client's address") from None
        return Reply(meta.status, msgspec.json.encode(body))

    def close(self) -> None:
        """The client is the caller's to close."""
