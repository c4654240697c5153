//! Internal to shall: obligations and verdicts
