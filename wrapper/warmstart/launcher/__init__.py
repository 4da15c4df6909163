"""All that runs before the CLI starts. It reads a plan that was prepared earlier, and decides nothing itself.

Each import here costs every launch, so these modules use plain classes, and import what is rarely needed only then.
"""
