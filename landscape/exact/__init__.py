"""The exact check, which judges every row and shares nothing with the compiler."""
