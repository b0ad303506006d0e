"""Search ClinicalTrials.gov as an oncologist reads it."""
