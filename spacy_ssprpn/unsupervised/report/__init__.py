"""The tables and figures of the SS-PRPN paper, for any run. Only this reads gold trees."""
