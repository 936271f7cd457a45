"""Induces trees with PRPN, a language model whose attention follows a latent tree."""
