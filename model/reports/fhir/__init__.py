"""A FHIR R4 bundle in JSON, with or without the mCODE profiles."""
