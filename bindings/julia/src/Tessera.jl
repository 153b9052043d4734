__precompile__(false) # its names come from the library that is installed

"""
Taylor coefficients, gradients and flows of ordinary Julia functions, for whole batches.

It has each function of Tessera's table under the same name, as in `Tessera.erfc`. A batch lies along the last axis.
"""
module Tessera

export expand, grad, hessian, jacobian, jit, mgf, moments, simplex_volume, taylor, value_and_grad, vmap

module Bridge
using Libdl, LinearAlgebra
include("library.jl")
include("values.jl")
include("traced.jl")
include("jobs.jl")
end

using .Bridge: TesseraError, Traced, configure, expand, moments, read_simplices, vmap

for name in Bridge.function_names()
    if !Base.in(name, (:expand, :moments, :read_simplices, :vmap))
        @eval const $name = Bridge.named($(String(name)))
    end
end

end
