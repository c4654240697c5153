//! Internal to shall: reports
