# The table of algorithms. The variants of each are in schedules/tuned/<algorithm>.json.
halokit_algorithm(convert LARGE_BUFFERS)
halokit_algorithm(direct)
halokit_algorithm(peak)
