// A library with none of the functions that the cuda module looks for, as an old or a foreign one would be.
