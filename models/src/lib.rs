//! Peace's policy-and-value network: the model file and fast CPU inference.
