//! Every layout of a git repository gives the same answers, and what git cannot tell is never taken for "nothing".
