"""The stages of the tagger: find names, read alterations, then read the sentence around them."""
