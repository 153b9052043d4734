#pragma once

#include "core/base/files.h"
#include "core/io/mesh/meshes.h"
#include "core/moments/moments.h"
#include "ui/common/colour_map.h"
#include "ui/pages/body/body_scene.h"

/// What the Body page's jobs produce. None of it ever changes, so threads share it.
namespace tessera::ui {

struct LoadedBody {
    BodySource source;
    QString name;
    std::shared_ptr<const io::LoadedMesh> input;
    mesh::Body body;
    BodyScene scene;
    Timings timings;

    const mesh::Mesh& mesh() const { return input->mesh; }

    /// The names of the groups and the cell data that its file has.
    QStringList fields() const;
};

/// One coefficient of each simplex, or its value in a field of the mesh.
struct BodyColours {
    QString name;
    std::vector<double> values{};
    ColourScale scale{};
    std::vector<std::string> warnings{};
    QStringList categories{}; // if there are any, each value is a position among them

    /// One simplex's value, for a user to read.
    QString textOf(std::size_t simplex) const;
};

struct BodyResult {
    std::shared_ptr<const LoadedBody> loaded;
    BodySettings settings;
    std::shared_ptr<const taylor::Moments> moments{};
    std::shared_ptr<const BodyColours> colours{}; // null if the body is plain
};

using SharedBody = std::shared_ptr<const BodyResult>;

/// Takes the mesh from `earlier` if that has the same one.
std::shared_ptr<const LoadedBody> loadBody(const BodySource& source, const LoadedBody* earlier,
                                           const Progress& progress);

/// Takes from `earlier` whatever has not changed.
SharedBody computeBody(std::shared_ptr<const LoadedBody> loaded, const BodySettings& settings,
                       const BodyResult* earlier, DeviceRegistry& devices, const Progress& progress);

/// The formula's coefficients for each simplex.
taylor::Job jobOf(const BodySettings& settings);

/// Some neighbouring simplices of a mesh, labelled by their numbers in it if there is only one.
SimplexSet simplicesIn(const mesh::Mesh& mesh, std::size_t first, std::size_t count);

/// A table of simplices that reads back as one, with their colours' values if there are any.
void writeSimplices(const BodyResult& result, std::size_t first, std::size_t count, Output& output,
                    const Progress& progress);

/// Writes what `tessera taylor -o` would for some neighbouring simplices, and returns its warnings.
QStringList saveCoefficients(const BodyResult& result, std::size_t first, std::size_t count,
                             const std::filesystem::path& path, DeviceRegistry& devices,
                             const Progress& progress);

} // namespace tessera::ui
