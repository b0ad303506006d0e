"""Each judge knows one side of a patient, and answers the atoms that ask about it."""
