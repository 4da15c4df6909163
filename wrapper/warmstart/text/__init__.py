"""Sentences, terms, word lists, redaction and token counts. Knows nothing of handoffs."""
