"""What a formula may be made of, and the one parser of formulas written as text."""
