"""Episodes as the textbooks have them, with planning and the passive learners."""
