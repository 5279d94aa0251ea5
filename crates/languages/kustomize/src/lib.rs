//! kustomize's builds and Flux's variables, evaluated with the origin of every value.
