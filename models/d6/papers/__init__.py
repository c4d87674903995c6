"""D6 models as papers print them: reading their tables, and typesetting ours."""
