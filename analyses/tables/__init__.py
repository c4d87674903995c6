"""Tables of vacua: building, filtering, writing and reading them."""
