#pragma once

#include "core/base/type.h"
#include "core/mesh/body.h"
#include "ui/common/table_reading.h"

#include <QMatrix4x4>
#include <QString>

#include <optional>

namespace tessera::ui {

/// Looks at a ball of radius 1 from far away, with z upwards. Angles are in degrees.
struct Orbit {
    float yaw = -30;
    float pitch = 35; // above the horizon
    float zoom = 1;
    QPointF pan{}; // of the ball's centre on the screen, in halves of the area's shorter side

    /// To x rightwards, y upwards and z towards the viewer.
    QMatrix4x4 rotation() const;

    /// To pixels in `area`, and a depth between -1 (near) and 1.
    QMatrix4x4 projection(const QRectF& area) const;

    bool operator==(const Orbit&) const = default;
};

/// Takes away what lies to one side of a plane.
struct Cut {
    int axis = -1; // none
    bool keepsHigh = false;
    double position = 0.5; // from 0 to 1 across the body

    bool operator==(const Cut&) const = default;
};

/// What changes the picture and nothing else.
struct BodyDisplay {
    int colourMap = 0;
    bool edges = false;
    bool axes = true; // with the centroid
    bool ellipsoid = true;
    bool faults = true; // open edges and flat simplices
    Cut cut{};
    std::optional<Orbit> orbit{}; // the one that suits the body, if empty
    bool creases = true;
    bool shadow = true;

    bool operator==(const BodyDisplay&) const = default;
};

/// What decides the body.
struct BodySource {
    QString file{}; // or, if empty, a position in bodyExamples()
    int example = 0;
    int dimension = 0;
    mesh::Treatment treatment = mesh::Treatment::Automatic;
    mesh::Overlaps overlaps = mesh::Overlaps::Union;
    TableReading reading{};

    bool operator==(const BodySource&) const = default;
};

/// What decides the numbers for a body.
struct BodySettings {
    int order = 4;
    QString device = QStringLiteral("auto");
    Type precision = Type::F64;
    QString formula = QStringLiteral("volume * mgf(u)"); // for each simplex
    int coefficient = -1;                                // the one that gives the colours, if any
    QString field{}; // or else the mesh's own field that does, if it has one of this name

    bool operator==(const BodySettings&) const = default;
};

/// Everything that the user has chosen on the Body page.
struct BodyInputs {
    BodySource source{};
    BodySettings settings{};
    BodyDisplay display{};
    std::optional<std::uint32_t> picked{}; // a simplex

    bool operator==(const BodyInputs&) const = default;
};

struct BodyExample {
    QString name;
    mesh::Mesh (*make)();
    Cut cut{};
    int coefficient = -1;
    bool edges = false;
};

const std::vector<BodyExample>& bodyExamples();

BodyInputs inputsOfExample(int example);

} // namespace tessera::ui
