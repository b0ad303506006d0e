import pytest
from elasticsearch import Elasticsearch


@pytest.fixture(scope="module")
def es(live_server):
    with Elasticsearch(f"{live_server}/es") as client:
        yield client
