//! What a write does to who gets a rule, and to who can read a text.
