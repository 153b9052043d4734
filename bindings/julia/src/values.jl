# Julia's values on their way to the library, and back.

"One of Tessera's functions, or what a transform has made of yours."
struct Compiled <: Function
    handle::Handle
end

named(name::String) = Compiled(handle_of(name))

function run(f::Handle, arguments, keywords=(;))
    return apply(f, Handle[lower(x) for x in (arguments..., values(keywords)...)], Symbol[keys(keywords)...])
end

run(name::String, arguments...; keywords...) = run(handle_of(name), arguments, keywords)

(f::Compiled)(arguments...; keywords...) = lift(run(f.handle, arguments, keywords))

Base.show(io::IO, f::Compiled) = print(io, "Tessera's ", GC.@preserve f unsafe_string(describe(f.handle).text))
Base.show(io::IO, ::MIME"text/plain", f::Compiled) = show(io, f)

"A real that stands for many while a function is traced."
struct Traced <: Real
    handle::Handle
end

const Native = Union{TYPES...}

lower(x::Handle) = x
lower(x::Union{Compiled,Traced}) = x.handle
lower(::Nothing) = Handle(C_NULL)
lower(x::Union{Bool,Float32,ComplexF32,ComplexF64}) = lower(fill(x))
lower(x::Integer) = made(out -> @ccall library.tessera_integer(x::Int64, out::Out)::Cint)
lower(x::Real) = made(out -> @ccall library.tessera_real(x::Cdouble, out::Out)::Cint)
lower(x::Union{Rational,BigInt}) = x isa Rational ? run("divide", numerator(x), denominator(x)) : lower(Float64(x))
lower(x::Complex) = run("complex", real(x), imag(x))
lower(x::Union{AbstractString,Symbol}) = made(out -> @ccall library.tessera_text(String(x)::Cstring, out::Out)::Cint)
lower(::Type{T}) where {T<:Native} = lower(("bool", "i32", "i64", "f32", "f64", "c64", "c128")[findfirst(==(T), TYPES)])
lower(x::Tuple) = list(x, true)
lower(x::Union{NamedTuple,AbstractDict}) = lower(Tuple((name, value) for (name, value) in pairs(x)))

function list(items, is_tuple)
    handles = Handle[lower(x) for x in items]
    pointers = [x.pointer for x in handles]
    return GC.@preserve handles made() do out
        @ccall library.tessera_list(length(pointers)::Csize_t, pointers::Out, is_tuple::Cint, out::Out)::Cint
    end
end

function lower(x::Array{T}) where {T<:Native}
    code, shape = findfirst(==(T), TYPES) - 1, collect(Int64, size(x))
    return made() do out
        @ccall library.tessera_array(
            code::Cint, ndims(x)::Cint, shape::Ptr{Int64}, COLUMN_MAJOR::Cint, x::Ptr{Cvoid}, out::Out
        )::Cint
    end
end

function lower(x::AbstractArray{T}) where {T}
    T <: Native && return lower(Array{T}(x))
    T <: Union{Integer,AbstractFloat} && isconcretetype(T) && return lower(Array{T <: Integer ? Int64 : Float64}(x))
    elements = list(vec(x), false)
    return all(element -> element isa Number, x) ? run("reshape", elements, size(x), "F") : elements
end

# A callback stays here until the library lets go of it, which may be in a finalizer, where no lock may be taken.
mutable struct Callback
    f::Any
    @atomic released::Bool
end

const callbacks = Set{Callback}()

release(data::Ptr{Cvoid}) = (@atomic (unsafe_pointer_to_objref(data)::Callback).released = true; nothing)

function call_back(data::Ptr{Cvoid}, count::Csize_t, arguments::Out, out::Out)::Cint
    copied(pointer) = made(own -> @ccall library.tessera_copy(pointer::Ptr{Cvoid}, own::Out)::Cint)
    try
        given = [lift(copied(unsafe_load(arguments, k))) for k in 1:count]
        result = lower(Base.invokelatest((unsafe_pointer_to_objref(data)::Callback).f, given...))
        return @ccall library.tessera_copy(result::Ptr{Cvoid}, out::Out)::Cint
    catch error
        thrown_in_callback[] = error
        return CALLBACK_ERROR
    end
end

function lower(f)
    callback = Callback(f, false)
    @lock in_use push!(filter!(other -> !(@atomic other.released), callbacks), callback)
    entry = @cfunction(call_back, Cint, (Ptr{Cvoid}, Csize_t, Out, Out))
    ending = @cfunction(release, Cvoid, (Ptr{Cvoid},))
    return made() do out
        @ccall library.tessera_function_of(
            entry::Ptr{Cvoid}, pointer_from_objref(callback)::Ptr{Cvoid}, ending::Ptr{Cvoid}, out::Out
        )::Cint
    end
end

function read_array(x::Handle, info=describe(x))
    values = Array{TYPES[info.type+1]}(undef, shape_of(x, info))
    checked() do
        @ccall library.tessera_read(
            x::Ptr{Cvoid}, info.type::Cint, COLUMN_MAJOR::Cint, values::Ptr{Cvoid}, sizeof(values)::Csize_t
        )::Cint
    end
    return ndims(values) == 0 ? values[] : values
end

"A traced array becomes an ordinary one of traced numbers, on which any generic Julia code works."
function traced_elements(x::Handle, info::Info)
    if TYPES[info.type+1] <: Complex
        return Complex.(lift(run("real", x)), lift(run("imag", x)))
    end
    shape = shape_of(x, info)
    if prod(shape) > 100_000
        throw(TesseraError("a traced array of size $shape is past the limit of 100000 elements. Trace one member, under vmap."))
    end
    return isempty(shape) ? Traced(x) : [Traced(run("getitem", x, (Tuple(place) .- 1)...)) for place in CartesianIndices(shape)]
end

function lift(x::Handle)
    info = describe(x)
    info.kind == ARRAY && return read_array(x, info)
    info.kind == TRACED && return traced_elements(x, info)
    info.kind == LIST && return ntuple(k -> lift(item(x, k)), info.length)
    info.kind == TEXT && return GC.@preserve x unsafe_string(info.text)
    info.kind == FUNCTION && return Compiled(x)
    return info.kind == SPARSE ? x : nothing
end
