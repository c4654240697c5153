//! Internal to shall: settings, files and the order of the stages
