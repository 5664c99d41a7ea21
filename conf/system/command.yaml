name: command
_target_: opb.systems.command.Command
about: {title: "", run_for_real: true, note: "Runs a program of yours on each page: set system.command."}
command: null  # {page} is the page's file, and is appended if missing; the result is read from {output}, or else stdout
output: markdown  # or html
watch: []  # more files or folders that decide the answers; opb finds those that the command and its code name
