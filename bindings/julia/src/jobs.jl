# The functions whose batch lies along the last axis here.

"""
    vmap(f; in_axes=-1, out_axes=-1)

`f` on each member of a batch, which lies along the last axis of each argument and result. `nothing` in a tuple
`in_axes` marks an argument that the members share.
"""
vmap(f; in_axes=-1, out_axes=-1) = lift(run("vmap", f, in_axes, out_axes))

batch_first(simplices) = simplices isa AbstractArray{<:Real,3} ? run("moveaxis", simplices, -1, 0) : simplices

"""
    expand(simplices; order, formula="mgf(u)", flags...)

The Taylor coefficients of a formula in `u`, with a column for each simplex. `simplices` is a file, or an array of
size (vertices, dimension, batch). The keywords are the flags of `tessera taylor`, as in `param=(a=2,)`.
"""
expand(simplices; flags...) = lift(run("moveaxis", run("expand", batch_first(simplices); flags...), 0, -1))

record(x) = x isa Tuple ? Dict(name => record(value) for (name, value) in x) : x

"""
    moments(body; order=2, flags...)

A `Dict` of what `tessera moments --json` prints, for a file or an array of simplices.
"""
moments(body; flags...) = record(lift(run("moments", batch_first(body); flags...)))

"The simplices of a file, in the size (vertices, dimension, batch)."
read_simplices(path; options...) = lift(run("moveaxis", run("read_simplices", path; options...), 0, -1))
