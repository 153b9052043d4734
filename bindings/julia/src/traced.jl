# Julia's arithmetic on traced numbers.

operated(name, arguments...) = Traced(run(name, arguments...))

Traced(x::Traced) = x
Traced(x::Real) = Traced(lower(x))

Base.promote_rule(::Type{Traced}, ::Type{<:Real}) = Traced
Base.promote_rule(::Type{Bool}, ::Type{Traced}) = Traced
Base.promote_rule(::Type{<:AbstractIrrational}, ::Type{Traced}) = Traced
Base.float(x::Traced) = operated("float", x)
Base.float(::Type{Traced}) = Traced
Base.show(io::IO, ::Traced) = print(io, "Traced(...)")

for f in (:exp, :exp2, :expm1, :log, :log2, :log10, :log1p, :sqrt, :cbrt, :sin, :cos, :tan, :sinh, :cosh, :tanh,
          :asin, :acos, :atan, :asinh, :acosh, :atanh, :sinc, :abs, :sign, :floor, :ceil, :trunc, :round)
    @eval Base.$f(x::Traced) = operated($(String(f)), x)
end

for (f, name) in (:+ => "add", :- => "subtract", :* => "multiply", :/ => "divide", :^ => "pow", :mod => "mod",
                  :fld => "floor_divide", :min => "minimum", :max => "maximum", :atan => "atan2",
                  :hypot => "hypot", :copysign => "copysign")
    @eval Base.$f(x::Traced, y::Traced) = operated($name, x, y)
end

Base.:-(x::Traced) = operated("negative", x)
Base.:^(x::Traced, n::Integer) = operated("pow", x, n)
Base.:^(x::Traced, n::Rational) = operated("pow", x, n)
Base.:^(::Irrational{:ℯ}, x::Traced) = exp(x)
Base.inv(x::Traced) = 1 / x
Base.sincos(x::Traced) = (sin(x), cos(x))
Base.hypot(x::Traced, y::Real) = hypot(x, Traced(y))
Base.hypot(x::Real, y::Traced) = hypot(Traced(x), y)
Base.clamp(x::Traced, low::Real, high::Real) = operated("clip", x, low, high)
Base.abs(z::Complex{Traced}) = operated("abs", z)

for f in (:exp, :log, :sqrt, :sin, :cos)
    @eval Base.$f(z::Complex{Traced}) = lift(run($(String(f)), z))
end

# Inside taylor and grad a branch is decided at the point. Under vmap and jit, reading it is an error that names
# `where`, whose condition is then one such as Tessera.less(x, y).
for (f, name) in (:< => "less", :<= => "less_equal", :(==) => "equal")
    @eval Base.$f(x::Traced, y::Traced)::Bool = read_array(run($name, x, y))
end

for f in (:isnan, :isinf, :isfinite)
    @eval Base.$f(x::Traced)::Bool = read_array(run($(String(f)), x))
end

Base.Float64(x::Traced) = Float64(read_array(x.handle))

# Julia's own versions of these branch on their numbers, to pivot or to scale.
const TracedElement = Union{Traced,Complex{Traced}}
const TracedMatrix = StridedMatrix{<:TracedElement}

LinearAlgebra.det(a::AbstractMatrix{<:TracedElement}) = lift(run("det", a))
Base.inv(a::TracedMatrix) = lift(run("inv", a))
Base.:\(a::TracedMatrix, b::AbstractVecOrMat) = lift(run("solve", a, b))
Base.:\(a::StridedMatrix{<:Native}, b::AbstractVecOrMat{<:TracedElement}) = lift(run("solve", a, b))

function LinearAlgebra.norm(x::AbstractArray{<:TracedElement}, p::Real=2)
    return lift(run("norm", vec(x), p == 2 ? nothing : p))
end
