[settings.kubernetes]
max-pods = ${max_pods}
