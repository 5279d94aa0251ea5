${bootstrap_extra_args}
