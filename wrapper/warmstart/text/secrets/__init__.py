"""Finds secrets by their structure. Each finder yields spans, and takes linear time."""
