//! CloudFormation's intrinsic functions, evaluated with the origin of every value.
