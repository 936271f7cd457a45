"""Reading the text that is to be analysed. Annotated corpora are read in `corpora`."""
