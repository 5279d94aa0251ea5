//! Terraform's language, evaluated as far as its source allows.
