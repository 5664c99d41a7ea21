# OpenDataLab's OmniDocBench. For a copy on disk, set dataset.path=DIR, or the path of its gold file.
name: omnidocbench
path: hf://datasets/opendatalab/OmniDocBench
manifest: null
