//! Internal to shall: scores against labelled corpora
