"""These scripts measure the English models' speed, memory and accuracy."""
