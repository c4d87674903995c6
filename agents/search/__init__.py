"""The driver, which runs move sources within a budget and verifies their candidates."""
