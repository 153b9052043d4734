#include "core/mesh/nesting.h"

#include "core/mesh/box_tree.h"

#include <optional>

namespace tessera::mesh {
namespace {

// Tells whether points are inside a shell, by counting the triangles above them. Space is sheared first,
// so that the rays run along none of a model's own directions.
class RayCaster {
public:
    struct Verdict {
        bool inside = false;
        double clearance = INFINITY; // scaled, from the planes of the triangles over and under the point
    };

    RayCaster(const Mesh& mesh, const Shell& shell, double scale, const Progress& progress)
        : mesh_(mesh), shell_(shell), origin_(shell.box.centre()), scale_(scale),
          tree_(shadows(progress), progress)
    {
    }

    Verdict test(const Vector& point) const
    {
        const Vector p = sheared(point);
        Verdict verdict;
        tree_.forEachMeeting({{p.x, p.y, 0}, {p.x, p.y, 0}}, [&](std::uint32_t k) {
            const std::uint32_t* v = &mesh_.cells[std::size_t{3} * shell_.triangles[k]];
            std::array<Vector, 3> c;
            for (int i = 0; i < 3; ++i)
                c[i] = sheared(pointOf(mesh_, v[i])) - p;
            // Both triangles of an edge work out the same number, so no ray slips between them.
            const auto leftOf = [&](int i, int j) {
                const bool rising = v[i] < v[j];
                return (cross(c[rising ? i : j], c[rising ? j : i]).z > 0) == rising;
            };
            const bool left = leftOf(0, 1);
            const Vector normal = cross(c[1] - c[0], c[2] - c[0]);
            if (leftOf(1, 2) != left || leftOf(2, 0) != left || length(normal) == 0)
                return;
            const double height = dot(normal, c[0]) / length(normal);
            verdict.inside = verdict.inside != ((height > 0) == left);
            verdict.clearance = std::min(verdict.clearance, std::fabs(height));
        });
        return verdict;
    }

private:
    Vector sheared(const Vector& point) const
    {
        const Vector p = (point - origin_) * scale_;
        return {p.x - 0.0731416 * p.z, p.y - 0.0427183 * p.z, p.z};
    }

    std::vector<Box> shadows(const Progress& progress) const
    {
        std::vector<Box> boxes;
        boxes.reserve(shell_.triangles.size());
        for (const std::uint32_t triangle : shell_.triangles) {
            if (boxes.size() % 4096 == 0)
                progress.check();
            Box& box = boxes.emplace_back();
            for (const Vector& corner : cornersOf(mesh_, triangle)) {
                const Vector p = sheared(corner);
                box.add(Vector{p.x, p.y, 0});
            }
        }
        return boxes;
    }

    const Mesh& mesh_;
    const Shell& shell_;
    Vector origin_;
    double scale_;
    BoxTree tree_;
};

// Points inside triangles from all over a shell.
std::vector<Vector> samplesOf(const Mesh& mesh, const Shell& shell)
{
    const std::size_t all = shell.triangles.size();
    std::vector<Vector> samples(std::min(all, 24 + all / 256));
    for (std::size_t k = 0; k < samples.size(); ++k) {
        const auto [a, b, c] = cornersOf(mesh, shell.triangles[k * all / samples.size()]);
        samples[k] = a + ((b - a) * 0.2871931 + (c - a) * 0.3819660);
    }
    return samples;
}

struct Votes {
    int inside = 0;
    int outside = 0;

    void add(bool in) { ++(in ? inside : outside); }
};

} // namespace

Nesting nest(const Mesh& triangles, const std::vector<Shell>& shells, const Extent& extent,
             const Progress& progress)
{
    Nesting nesting{std::vector<std::vector<std::uint32_t>>(shells.size())};
    std::vector<Box> boxes(shells.size());
    std::ranges::transform(shells, boxes.begin(), &Shell::box);
    const BoxTree tree(boxes, progress);
    for (std::uint32_t outer = 0; outer < shells.size(); ++outer) {
        // A point this near may be one of contact, as a file of floats has it. It counts only for want
        // of any other, as in a very thin wall.
        const double contact = 1e-5 * length((boxes[outer].high - boxes[outer].low) * extent.scale);
        const Box reach = boxes[outer].grown(contact / extent.scale);
        std::optional<RayCaster> caster;
        tree.forEachMeeting(boxes[outer], [&](std::uint32_t inner) {
            const bool fits = reach.holds(boxes[inner]);
            if (inner == outer || (!fits && boxes[inner].holds(reach)))
                return;
            progress.check();
            Votes firm;
            Votes close;
            for (const Vector& sample : samplesOf(triangles, shells[inner])) {
                if (!reach.holds({sample, sample})) {
                    firm.add(false);
                    continue;
                }
                if (!caster)
                    caster.emplace(triangles, shells[outer], extent.scale, progress);
                const RayCaster::Verdict verdict = caster->test(sample);
                if (verdict.clearance > 4 * extent.rounding)
                    (verdict.clearance > contact ? firm : close).add(verdict.inside);
            }
            const bool inside =
                firm.inside + firm.outside > 0 ? firm.outside == 0 : close.inside > close.outside;
            if (fits && inside)
                nesting.containers[inner].push_back(outer);
            else if (firm.inside > 0)
                nesting.crossing = true;
        });
    }
    return nesting;
}

} // namespace tessera::mesh
