"""Lists who takes part in each event and in which role, with pronouns resolved."""
