"""Hidden sectors of any number of stacks, with free moduli. docs/d6-hidden-sectors.md has the proof."""
