pmufs(1)

# NAME

pmufs - give perf tools any machine, from an INI profile
