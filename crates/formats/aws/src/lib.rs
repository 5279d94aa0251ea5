//! Launch templates, managed and autoscaling groups and instances, however they are written.
