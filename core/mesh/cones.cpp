#include "core/mesh/cones.h"

namespace tessera::mesh {
namespace {

// How many parts cover a point, and whether it belongs to the body.
struct Cover {
    int parts = 0;
    int body = 0;
};

// For each face, a density behind it less that in front of it.
struct Jumps {
    std::vector<int> parts;
    std::vector<int> body;
    std::vector<int> difference; // of |parts - body|
};

Jumps jumpsOf(const Arrangement& arrangement, const std::function<Cover(std::uint32_t, int, int)>& coverAfter)
{
    const std::vector<int> zeros(arrangement.faces().size());
    Jumps jumps{zeros, zeros, zeros};
    Cover cover;
    const auto arrive = [&](std::uint32_t face, bool behind) {
        const int sign = behind ? 1 : -1;
        jumps.parts[face] += sign * cover.parts;
        jumps.body[face] += sign * cover.body;
        jumps.difference[face] += sign * std::abs(cover.parts - cover.body);
    };
    arrangement.walk(
        [&](std::uint32_t shell, int before, int after) { cover = coverAfter(shell, before, after); },
        arrive);
    return jumps;
}

// The volume that adding up the parts would count wrongly, or 0 if they only touch.
double overlapOf(const Arrangement& arrangement, const Jumps& jumps)
{
    long double content = 0;
    double area = 0; // of the faces that rounding may have put on the wrong side of each other
    for (std::size_t k = 0; k < jumps.difference.size(); ++k) {
        const Arrangement::Face& face = arrangement.faces()[k];
        content += jumps.difference[k] * face.content;
        area += jumps.difference[k] != 0 || face.corners > 0 ? face.area : 0;
    }
    if (content <= 4 * arrangement.extent().rounding * area)
        return 0;
    const long double scale = arrangement.extent().scale;
    const auto volume = static_cast<double>(content / (6 * scale * scale * scale));
    return std::max(volume, std::numeric_limits<double>::denorm_min());
}

// Adds cones to a body whose points from `firstPoint` on are those of the boundary.
class ConeWriter {
public:
    // The cones of one shell close by themselves only if the density is a sum over shells.
    enum class Apex { OfShell, OfCluster };

    ConeWriter(const Arrangement& arrangement, Apex apex, Body& body)
        : arrangement_(arrangement), boundary_(arrangement.boundary()), body_(body),
          firstPoint_(static_cast<std::uint32_t>(body.pieces.pointCount()))
    {
        std::vector<double>& points = body.pieces.points;
        points.reserve(points.size() + boundary_.mesh.points.size() + std::size_t{3} * boundary_.shells);
        points.insert(points.end(), boundary_.mesh.points.begin(), boundary_.mesh.points.end());
        for (std::uint32_t shell = 0; shell < boundary_.shells; ++shell)
            apexes_.push_back(addPoint(apex == Apex::OfShell ? arrangement.boxOf(shell).centre()
                                                             : arrangement.apexOf(shell)));
    }

    // Without sources, the cones come from no simplex.
    void write(const std::vector<int>& jumps, Indices sources)
    {
        const std::vector<Arrangement::Face>& faces = arrangement_.faces();
        for (std::uint32_t triangle = 0; triangle < boundary_.mesh.size(); ++triangle) {
            const std::size_t first = arrangement_.faceOf(triangle);
            std::size_t end = first + 1;
            bool even = true;
            for (; faces[first].corners > 0 && end < faces.size() && faces[end].triangle == triangle; ++end)
                even = even && jumps[end] == jumps[first];

            const std::uint32_t apex = apexes_[boundary_.shellOf[triangle]];
            const std::array<Vector, 3> corners = cornersOf(boundary_.mesh, triangle);
            const double content = ConeSize(pointOf(body_.pieces, apex), corners, body_.scale).content;
            const std::uint32_t source = sources.empty() ? Body::noSource : sources[triangle];
            if (even) {
                const std::uint32_t* v = &boundary_.mesh.cells[std::size_t{3} * triangle];
                addCone({apex, firstPoint_ + v[0], firstPoint_ + v[1], firstPoint_ + v[2]}, content,
                        jumps[first], source);
                continue;
            }
            for (std::size_t k = first; k < end; ++k)
                if (jumps[k] != 0)
                    addFan(apex, corners, arrangement_.cornersOf(faces[k]), content, jumps[k], source);
        }
    }

private:
    std::uint32_t addPoint(const Vector& p)
    {
        body_.pieces.points.insert(body_.pieces.points.end(), {p.x, p.y, p.z});
        return static_cast<std::uint32_t>(body_.pieces.pointCount() - 1);
    }

    void addCone(std::array<std::uint32_t, 4> points, double content, int jump, std::uint32_t source)
    {
        if (jump == 0)
            return;
        if (jump < 0)
            std::swap(points[2], points[3]);
        for (const std::uint32_t point : points)
            body_.pieces.cells.push_back(point);
        body_.contents.push_back(jump * content);
        body_.sources.push_back(source);
    }

    // Contents come from shares of the triangle, as the new points are rounded to the body's place.
    void addFan(std::uint32_t apex, const std::array<Vector, 3>& corners, std::span<const Spot> polygon,
                double content, int jump, std::uint32_t source)
    {
        const auto& [a, b, c] = corners;
        const auto first = static_cast<std::uint32_t>(body_.pieces.pointCount());
        for (const Spot& spot : polygon)
            addPoint(a + ((b - a) * spot.u + (c - a) * spot.v));
        for (std::uint32_t k = 2; k < polygon.size(); ++k) {
            const double share = shareOf(std::array{polygon[0], polygon[k - 1], polygon[k]});
            addCone({apex, first, first + k - 1, first + k}, share * content, jump, source);
        }
    }

    const Arrangement& arrangement_;
    const Boundary& boundary_;
    Body& body_;
    std::uint32_t firstPoint_;
    std::vector<std::uint32_t> apexes_; // for each shell
};

} // namespace

void takeSolid(const Arrangement& arrangement, std::span<const ShellRole> roles, Overlaps overlaps,
               Indices sources, Body& body)
{
    // A point is in the body if it is in some solid, and in none of that solid's cavities.
    struct Part {
        bool inside = false;
        int cavities = 0;

        bool present() const { return inside && cavities == 0; }
    };
    std::vector<Part> parts(roles.size());
    int present = 0;
    int sum = 0;
    const Jumps jumps = jumpsOf(arrangement, [&](std::uint32_t shell, int before, int after) {
        const ShellRole& role = roles[shell];
        if (role.kind == ShellRole::Solid || role.kind == ShellRole::Cavity) {
            const bool solid = role.kind == ShellRole::Solid;
            Part& part = parts[solid ? shell : role.owner];
            present -= part.present();
            if (solid)
                part.inside = after != 0;
            else
                part.cavities += (after != 0) - (before != 0);
            present += part.present();
            sum += (solid ? 1 : -1) * (std::abs(after) - std::abs(before));
        }
        return Cover{sum, present > 0};
    });

    const double overlap = arrangement.isCut() ? overlapOf(arrangement, jumps) : 0;
    const bool unite = overlap > 0 && overlaps == Overlaps::Union;
    body.overlap = unite ? overlap : 0;
    body.pieces = {{4, 3}};
    body.pieces.cells.reserve(4 * sources.size());
    body.contents.reserve(sources.size());
    body.sources.reserve(sources.size());
    ConeWriter(arrangement, unite ? ConeWriter::Apex::OfCluster : ConeWriter::Apex::OfShell, body)
        .write(unite ? jumps.body : jumps.parts, sources);
}

void takeAwayRepeats(const Arrangement& arrangement, Body& body)
{
    int sum = 0;
    Jumps jumps = jumpsOf(arrangement, [&](std::uint32_t, int before, int after) {
        sum += after - before;
        return Cover{sum, sum > 0};
    });
    body.overlap = overlapOf(arrangement, jumps);
    if (body.overlap == 0)
        return;
    for (std::size_t k = 0; k < jumps.body.size(); ++k)
        jumps.body[k] -= jumps.parts[k];
    ConeWriter(arrangement, ConeWriter::Apex::OfCluster, body).write(jumps.body, {});
}

} // namespace tessera::mesh
