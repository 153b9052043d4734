using LinearAlgebra, Random, Test, Tessera

Tessera.configure(device="cpu")

area(v) = abs(det(v[2:end, :] .- v[1:1, :])) / 2
triangles = rand(Xoshiro(1), 3, 2, 500)
each(f) = stack(f, eachslice(triangles; dims=3))

@testset "a function of a simplex, over a batch" begin
    # About (3, 4), norm(u) is 5 + (3x + 4y) / 5 + (4x - 3y)^2 / 250.
    f(u, v) = area(v) * exp(sum(u) - 7) * norm(u)
    batch = jit(vmap(v -> taylor(u -> f(u, v), [3.0, 4.0], 2)))
    series = [5, 5.6, 5.8, 2.5 + 0.6 + 16 / 250, 5 + 1.4 - 24 / 250, 2.5 + 0.8 + 9 / 250]
    @test batch(triangles) ≈ each(v -> area(v) * series) rtol = 1e-13
    @test batch(2 * triangles) ≈ 4 * batch(triangles) rtol = 1e-13
    @test batch(view(triangles, :, :, 1:2:9)) == batch(triangles)[:, 1:2:9]
    @test vmap(v -> f([1.0, 2.0], v))(triangles) ≈ each(v -> f([1.0, 2.0], v))
end

@testset "layouts" begin
    integrals = each(v -> area(v) * [1; vec(sum(v; dims=1)) / 3])
    @test vmap(v -> taylor(u -> simplex_volume(v) * mgf(u, v), zeros(2), 1))(triangles) ≈ integrals
    @test expand(triangles; order=1, formula="a * volume * mgf(u)", param=(a=2,)) ≈ 2 * integrals
    @test vmap(v -> v' * v[:, 1:1])(triangles) ≈ each(v -> v' * v[:, 1:1])
    @test moments(cat([0 0; 3 0; 0 6]; dims=3))["centroid"] ≈ [1, 2]
    @test Tessera.solve([2.0 1; 0 4], [4, 8]) ≈ [1, 2]
    @test Tessera.sum([1 2; 3 4]; axis=0) == [4, 6]
    @test vmap((x, a) -> (a * x, x^2); in_axes=(-1, nothing))(Float32[1, 2], 3) == (Float32[3, 6], Float32[1, 4])
end

@testset "Julia's arithmetic" begin
    @test taylor(x -> exp(sin(x)), 0.0, 5) ≈ [1, 1, 1 / 2, 0, -1 / 8, -1 / 15]
    @test taylor(x -> x > 0 ? x^(1 // 2) : -x, 4.0, 1) ≈ [2, 1 / 4]
    @test taylor(x -> exp(im * x), 0.0, 2) ≈ [1, im, -1 / 2]
    a = [2.0 1; 1 3]
    g(x) = dot(x, a \ x) + tr(inv(a + diagm(x))) + π * hypot(x[1], 2) + max(x[2], 0.5)^-2 + sum(abs2, x) + ℯ^x[1]
    x = [0.3, 0.9]
    @test jit(g)(x) ≈ g(x)
    @test grad(g)(x) ≈ [(g(x + d) - g(x - d)) / 2e-6 for d in ([1e-6, 0], [0, 1e-6])] rtol = 1e-7
    @test Tessera.odeint((y, t) -> [y[2], -y[1]], [1.0, 0.0], [0, 1])[end, :] ≈ [cos(1), -sin(1)]
    @test vmap(x -> Tessera.where(Tessera.less(x, 0), 0, x))([-1.0, 2.0]) == [0, 2]
end

@testset "errors and warnings" begin
    @test_throws r"where" vmap(x -> x > 0 ? x : -x)([1.0, -1.0])
    @test_throws BoundsError vmap(v -> taylor(u -> u[3], zeros(2), 1))(triangles)
    @test_throws Tessera.TesseraError expand("absent.csv"; order=1)
    @test_logs (:warn, r"member 1") vmap(x -> taylor(log, x, 1))([1.0, -1.0])
end

@testset "a function outlives a collection, and is let go" begin
    doubled = jit(x -> 2x)
    for k in 1:3
        GC.gc()
        @test doubled(ones(k)) == fill(2, k)
    end
    @test length(Tessera.Bridge.callbacks) > 0
    vmap(identity)
    @test length(Tessera.Bridge.callbacks) < 12
end
