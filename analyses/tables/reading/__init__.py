"""Tables that users bring: ours, typed from a paper, or saved by a spreadsheet."""
