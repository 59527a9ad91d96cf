"""Masters as a stock of questions, from which a homework is composed."""
