"""Who may enter a trial. `read.py` turns its criteria into requirements, and `assess.py` judges a patient."""
