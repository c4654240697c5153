//! Internal to shall: English to rules
