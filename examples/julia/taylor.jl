# Taylor coefficients for a Julia array of size (vertices, dimension, batch). It needs no package.

# Tessera takes the shape (batch, vertices, dimension), in either memory order.
function write_simplices(file, v)
    a = permutedims(Float64.(v), (3, 1, 2))
    header = rpad("{'descr': '<f8', 'fortran_order': True, 'shape': $(size(a))}", 117) * "\n"
    write(file, b"\x93NUMPY\x01\x00", UInt16(sizeof(header)), header, a)
end

# The file's row-major (batch, coefficients) is Julia's (coefficients, batch), with no reordering.
function read_coefficients(file, batch)
    open(file) do io
        seek(io, 8)
        skip(io, read(io, UInt16))
        reshape(reinterpret(Float64, read(io)), :, batch)
    end
end

function taylor(v, order, formula)
    mktempdir() do folder
        input, output = joinpath.(folder, ("in.npy", "out.npy"))
        write_simplices(input, v)
        run(`tessera taylor $input --order $order --formula $formula -o $output`)
        read_coefficients(output, size(v, 3))
    end
end

triangles = cat([0 0; 3 0; 0 3], [1 1; 7 1; 1 4]; dims=3) # a vertex in each row
c = taylor(triangles, 1, "mgf(u)")
for k in axes(c, 2)
    println("centroid ", join(round.(c[2:3, k]; digits=12), " "))
end
