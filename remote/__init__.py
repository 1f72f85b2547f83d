import warnings

# asyncssh names DSA in its annotations, which would print five warnings at every start.
warnings.filterwarnings("ignore", "DSA is deprecated", module="asyncssh")
