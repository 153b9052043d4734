#include "ui/pages/body/body_inputs.h"

#include "core/mesh/examples.h"

namespace tessera::ui {

QMatrix4x4 Orbit::rotation() const
{
    QMatrix4x4 matrix;
    matrix.rotate(pitch - 90, 1, 0, 0);
    matrix.rotate(yaw, 0, 0, 1);
    return matrix;
}

QMatrix4x4 Orbit::projection(const QRectF& area) const
{
    // The margin is for the ellipsoid, which reaches past most bodies.
    const double radius = std::min(area.width(), area.height()) / 2;
    const auto size = static_cast<float>(0.8 * radius * zoom);
    QMatrix4x4 matrix;
    matrix.translate(QVector3D(area.center() + pan * radius));
    matrix.scale(size, -size, -0.5F);
    return matrix * rotation();
}

const std::vector<BodyExample>& bodyExamples()
{
    static const std::vector<BodyExample> examples = {
        {"A ring with a cavity", [] { return mesh::hollowRing(32); }, {2, false, 0.6}, 0, true},
        {"A bracket of tetrahedra", [] { return mesh::bracket(3); }, {}, 1, true},
        {"An open horn", [] { return mesh::openHorn(24); }, {}, -1, true},
        {"A million triangles", [] { return mesh::hollowRing(420); }, {2, false, 0.6}},
    };
    return examples;
}

BodyInputs inputsOfExample(int example)
{
    const BodyExample& chosen = bodyExamples().at(example);
    return {.source = {.example = example},
            .settings = {.coefficient = chosen.coefficient},
            .display = {.edges = chosen.edges, .cut = chosen.cut}};
}

} // namespace tessera::ui
