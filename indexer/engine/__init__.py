"""Talking to Elasticsearch or OpenSearch."""
