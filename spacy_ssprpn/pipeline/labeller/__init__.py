"""The role labeller scores predicates and arguments, and an ILP chooses valid frames."""
