"""Flask: the pages, the JSON API and the Elasticsearch-compatible endpoint."""
