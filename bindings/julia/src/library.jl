# The C interface.

function find_library()
    haskey(ENV, "TESSERA_LIBRARY") && return ENV["TESSERA_LIBRARY"]
    program = Sys.which("tessera")
    beside = program === nothing ? "" : joinpath(dirname(realpath(program)), "..", "lib", "libtessera.so")
    return isfile(beside) ? beside : "libtessera.so"
end

const library = find_library()

"What Tessera throws. The message gives the cause, and then the remedy."
struct TesseraError <: Exception
    message::String
end

Base.showerror(io::IO, error::TesseraError) = print(io, "TesseraError: ", error.message)

"A handle, which the collector frees."
mutable struct Handle
    pointer::Ptr{Cvoid}

    Handle(pointer) = finalizer(x -> @ccall(library.tessera_free(x.pointer::Ptr{Cvoid})::Cvoid), new(pointer))
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, x::Handle) = x.pointer

@enum Kind::Cint NONE ARRAY TRACED SPARSE LIST TEXT FUNCTION

const TYPES = (Bool, Int32, Int64, Float32, Float64, ComplexF32, ComplexF64)
const COLUMN_MAJOR = 1
const CALLBACK_ERROR = 5

struct Info
    kind::Kind
    type::Cint
    rank::Cint
    shape::Ptr{Int64}
    length::Csize_t
    text::Cstring
end

# The library keeps a trace and its errors with the thread. So a task stays on its thread during a call, and no
# other task comes between.
const in_use = ReentrantLock()
const thrown_in_callback = Ref{Any}(nothing)

function checked(work)
    task = current_task()
    was_sticky = task.sticky
    task.sticky = true
    lock(in_use)
    try
        if work() != 0
            thrown, thrown_in_callback[] = thrown_in_callback[], nothing
            throw(something(thrown, TesseraError(unsafe_string(@ccall library.tessera_last_error()::Cstring))))
        end
        for warning in split(unsafe_string(@ccall library.tessera_take_warnings()::Cstring), '\n'; keepempty=false)
            @warn warning
        end
    finally
        unlock(in_use)
        task.sticky = was_sticky
    end
end

"Calls `work(out)`, and gives the handle that it writes there."
function made(work)
    out = Ref{Ptr{Cvoid}}()
    checked(() -> work(out))
    return Handle(out[])
end

const Out = Ptr{Ptr{Cvoid}}

function describe(x::Handle)
    info = Ref{Info}()
    checked(() -> @ccall library.tessera_describe(x::Ptr{Cvoid}, info::Ptr{Info})::Cint)
    return info[]
end

shape_of(x::Handle, info=describe(x)) = GC.@preserve x ntuple(k -> unsafe_load(info.shape, k), info.rank)

item(x::Handle, k) = made(out -> @ccall library.tessera_item(x::Ptr{Cvoid}, (k - 1)::Int64, out::Out)::Cint)

function apply(f::Handle, arguments::Vector{Handle}, names::Vector{Symbol}=Symbol[])
    pointers = [x.pointer for x in arguments]
    texts = [fill(C_NULL, length(arguments) - length(names)); Ptr{Cvoid}.(Base.unsafe_convert.(Ptr{UInt8}, names))]
    return GC.@preserve arguments made() do out
        @ccall library.tessera_call(
            f::Ptr{Cvoid}, length(pointers)::Csize_t, pointers::Out, convert(Vector{Ptr{Cvoid}}, texts)::Out, out::Out
        )::Cint
    end
end

const functions = Dict{String,Handle}()

function handle_of(name::String)
    @lock in_use get!(() -> made(out -> @ccall library.tessera_function(name::Cstring, out::Out)::Cint), functions, name)
end

function function_names()
    names = (@ccall(library.tessera_function_name(k::Csize_t)::Cstring) for k in Iterators.countfrom(0))
    return [Symbol(unsafe_string(name)) for name in Iterators.takewhile(!=(C_NULL), names)]
end

"Sets the process's device, such as `\"cpu\"` or `\"cuda:1\"`, and its threads, where 0 is all."
function configure(; device="auto", threads=0)
    checked(() -> @ccall library.tessera_configure(device::Cstring, threads::Cint)::Cint)
end
