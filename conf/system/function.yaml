name: function
_target_: opb.systems.function.Function
about: {title: "", run_for_real: true, note: "Calls a Python function of yours on each page: set system.function."}
function: null  # my_module:parse or path/to/file.py:parse; a class is made once, and its instance is called
arguments: {}  # keyword arguments for the function, or for the class
batch_size: null  # with a number, the function takes a list of at most so many pages, and returns a list
output: markdown  # or html: what a returned str is
watch: []  # more files or folders that must not change during a run
