//! Go's templates and Helm's charts, evaluated with the origin of every byte.
