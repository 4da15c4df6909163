"""Brings a store of format 1 or 2 into the database. No other code knows those formats."""
