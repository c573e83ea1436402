//! Self-play games for training Peace agents, without libtorch.
