#include "ui/pages/body/body_result.h"

#include "core/io/row_file.h"
#include "core/io/table/csv_writer.h"
#include "core/series/monomials.h"
#include "ui/common/strings.h"

#include <QFileInfo>

#include <set>

namespace tessera::ui {
namespace {

class OneColumn : public RowSink {
public:
    OneColumn(std::size_t column, BodyColours& colours) : column_(column), colours_(colours) {}

    void begin(const RowLayout& layout) override
    {
        width_ = layout.columns.size();
        type_ = layout.type;
        colours_.name = QString::fromStdString(layout.columns[column_]);
    }

    void write(const void* values, std::size_t rows) override
    {
        withRealType(type_, [&]<class Real>(Real) {
            for (std::size_t row = 0; row < rows; ++row)
                colours_.values.push_back(static_cast<const Real*>(values)[row * width_ + column_]);
        });
    }

private:
    std::size_t column_;
    BodyColours& colours_;
    std::size_t width_ = 0;
    Type type_ = Type::F64;
};

// A range that is all rounding error gets one colour.
ColourScale scaleOver(const std::vector<double>& values, Type precision)
{
    ColourScale scale{.low = INFINITY, .high = -INFINITY};
    for (const double x : values)
        if (std::isfinite(x)) {
            scale.low = std::min(scale.low, x);
            scale.high = std::max(scale.high, x);
        }
    if (scale.low > scale.high)
        return {};
    const double noise = precision == Type::F64 ? 1e-13 : 1e-5;
    if (const double size = std::fabs(scale.high); scale.high - scale.low <= noise * size) {
        scale.low -= size > 0 ? size / 8 : 1;
        scale.high += size > 0 ? size / 8 : 1;
    }
    return scale;
}

std::shared_ptr<const BodyColours> coloursOf(const mesh::Mesh& mesh, const BodySettings& settings,
                                             DeviceRegistry& devices, const Progress& progress)
{
    taylor::Job job = jobOf(settings);
    job.expansion.scalar = true;      // a simplex has one colour
    int& order = job.expansion.order; // no higher than the coefficient needs
    while (series::seriesSize(mesh.shape.dimension, order - 1) > settings.coefficient)
        --order;
    auto colours = std::make_shared<BodyColours>();
    OneColumn sink(settings.coefficient, *colours);
    colours->warnings = taylor::run(job, simplicesIn(mesh, 0, mesh.size()), devices, sink, progress).warnings;
    colours->scale = scaleOver(colours->values, settings.precision);
    return colours;
}

// Numbers that only tell groups apart become categories, as texts are.
void nameNumberedGroups(BodyColours& colours)
{
    std::set<double> numbers;
    for (const double x : colours.values)
        if (!std::isnan(x))
            numbers.insert(x);
    const std::vector<double> rising(numbers.begin(), numbers.end());
    for (const double x : rising)
        colours.categories.append(QString::number(x, 'g', 15));
    for (double& x : colours.values)
        if (!std::isnan(x))
            x = static_cast<double>(std::ranges::lower_bound(rising, x) - rising.begin());
}

// A file may name groups that hold none of the simplices, such as those of its boundary.
void dropUnusedCategories(BodyColours& colours)
{
    const QStringList all = std::exchange(colours.categories, {});
    nameNumberedGroups(colours);
    for (QString& category : colours.categories)
        category = all.at(category.toInt());
}

// It is empty for a column that has no colours.
QString nameAtPoints(const io::CellColumn& column)
{
    const bool numbers = !column.values.empty() && column.texts.empty();
    return numbers ? QString::fromStdString(column.name + " (at points)") : QString();
}

// A simplex has the mean of those of its vertices that have a value: a point that splitting has added has
// none.
std::shared_ptr<const BodyColours> coloursOfPoints(const io::LoadedMesh& input, const QString& name)
{
    const auto field = std::ranges::find(input.pointData, name, nameAtPoints);
    if (field == input.pointData.end())
        return nullptr;
    const std::size_t vertices = input.mesh.shape.vertices;
    auto colours = std::make_shared<BodyColours>(BodyColours{.name = name});
    colours->values.reserve(input.mesh.size());
    for (std::size_t simplex = 0; simplex < input.mesh.size(); ++simplex) {
        double sum = 0;
        int count = 0;
        for (const std::uint32_t point : std::span(input.mesh.cells).subspan(simplex * vertices, vertices))
            if (point < field->values.size() && !std::isnan(field->values[point])) {
                sum += field->values[point];
                ++count;
            }
        colours->values.push_back(count > 0 ? sum / count : NAN);
    }
    colours->scale = scaleOver(colours->values, Type::F64);
    return colours;
}

// Where numbers and texts share a name, the texts count, as for the groups of `tessera taylor`.
std::shared_ptr<const BodyColours> coloursOfField(const io::LoadedMesh& input, const QString& name)
{
    const io::CellData& data = input.cellData;
    const io::CellColumn* field = nullptr;
    for (const io::CellColumn& column : data.columns)
        if (QString::fromStdString(column.name) == name && !column.values.empty() &&
            (!field || field->texts.empty()))
            field = &column;
    if (!field)
        return coloursOfPoints(input, name);
    auto colours =
        std::make_shared<BodyColours>(BodyColours{.name = name, .categories = toStringList(field->texts)});
    colours->values.reserve(data.records.size());
    for (const std::uint32_t record : data.records)
        colours->values.push_back(record < field->values.size() ? field->values[record] : NAN);
    if (!field->texts.empty())
        dropUnusedCategories(*colours);
    else if (name == "group" || name == "entity")
        nameNumberedGroups(*colours);
    colours->scale = scaleOver(colours->values, Type::F64);
    return colours;
}

} // namespace

QStringList LoadedBody::fields() const
{
    QStringList names;
    for (const io::CellColumn& column : input->cellData.columns)
        if (!column.values.empty() && !column.name.empty() && input->cellData.records.size() == mesh().size())
            names.append(QString::fromStdString(column.name));
    for (const io::CellColumn& column : input->pointData)
        if (!nameAtPoints(column).isEmpty() && input->mesh.size() == mesh().size())
            names.append(nameAtPoints(column));
    names.removeDuplicates();
    return names;
}

QString BodyColours::textOf(std::size_t simplex) const
{
    const double x = values[simplex];
    if (categories.isEmpty())
        return QString::number(x, 'g', 7);
    return std::isnan(x) ? QStringLiteral("none") : categories[static_cast<qsizetype>(x)];
}

std::shared_ptr<const LoadedBody> loadBody(const BodySource& source, const LoadedBody* earlier,
                                           const Progress& progress)
{
    Stopwatch watch;
    const BodyExample* example = source.file.isEmpty() ? &bodyExamples().at(source.example) : nullptr;
    std::shared_ptr<const io::LoadedMesh> input;
    if (earlier && std::tie(source.file, source.example, source.dimension, source.reading) ==
                       std::tie(earlier->source.file, earlier->source.example, earlier->source.dimension,
                                earlier->source.reading))
        input = earlier->input;
    else if (example)
        input = std::make_shared<io::LoadedMesh>(io::LoadedMesh{example->make()});
    else
        input = std::make_shared<io::LoadedMesh>(io::readMesh(source.file.toStdString(), source.dimension,
                                                              progress, source.reading.options(),
                                                              io::PointData::Keep));
    Timings timings{.read = watch.lap()};
    mesh::Body body =
        makeBody(input->mesh, source.treatment, source.file.toStdString(), progress, source.overlaps);
    timings.compile = watch.lap();
    BodyScene scene(input->mesh, body, progress);
    return std::make_shared<LoadedBody>(
        LoadedBody{source, example ? example->name : QFileInfo(source.file).fileName(), input,
                   std::move(body), std::move(scene), timings});
}

SharedBody computeBody(std::shared_ptr<const LoadedBody> loaded, const BodySettings& settings,
                       const BodyResult* earlier, DeviceRegistry& devices, const Progress& progress)
{
    auto result = std::make_shared<BodyResult>(BodyResult{std::move(loaded), settings});
    const mesh::Mesh& mesh = result->loaded->mesh();
    const BodySettings before = earlier ? earlier->settings : settings;
    const bool alike = earlier && earlier->loaded == result->loaded && before.device == settings.device &&
                       before.precision == settings.precision;
    if (alike && before.order == settings.order)
        result->moments = earlier->moments;
    else
        result->moments = std::make_shared<taylor::Moments>(taylor::momentsOf(
            result->loaded->body, {settings.order, settings.device.toStdString(), 0, settings.precision},
            devices, progress));

    int& coefficient = result->settings.coefficient;
    if (std::cmp_greater_equal(coefficient, result->moments->raw.size()))
        coefficient = 0;
    if (alike && before.formula == settings.formula && before.coefficient == coefficient &&
        before.field == settings.field)
        result->colours = earlier->colours;
    else if (coefficient < 0 && result->loaded->fields().contains(settings.field))
        result->colours = coloursOfField(*result->loaded->input, settings.field);
    else if (coefficient >= 0)
        result->colours = coloursOf(mesh, result->settings, devices, progress);
    return result;
}

taylor::Job jobOf(const BodySettings& settings)
{
    return {.expansion = {.formula = {settings.formula.toStdString()},
                          .order = settings.order,
                          .precision = settings.precision},
            .device = settings.device.toStdString()};
}

SimplexSet simplicesIn(const mesh::Mesh& mesh, std::size_t first, std::size_t count)
{
    const std::size_t d = mesh.shape.dimension;
    SimplexSet set{mesh.shape, {}, {}, {}};
    set.coordinates.reserve(count * mesh.shape.coordinates());
    for (std::size_t k = first * mesh.shape.vertices; k < (first + count) * mesh.shape.vertices; ++k)
        for (std::size_t j = 0; j < d; ++j)
            set.coordinates.push_back(mesh.points[mesh.cells[k] * d + j]);
    if (count == 1)
        set.labels = {std::to_string(first)};
    return set;
}

void writeSimplices(const BodyResult& result, std::size_t first, std::size_t count, Output& output,
                    const Progress& progress)
{
    constexpr std::size_t batch = 16384;
    const mesh::Mesh& mesh = result.loaded->mesh();
    const BodyColours* colours = result.colours.get();
    std::string text = "simplex";
    for (int vertex = 0; vertex < mesh.shape.vertices; ++vertex)
        for (int axis = 0; axis < mesh.shape.dimension; ++axis)
            text += ",v" + std::to_string(vertex) + "_" + std::to_string(axis);
    text += colours ? "," + io::csvCell(colours->name.toStdString()) + "\n" : "\n";
    for (std::size_t done = 0; done < count; done += batch) {
        progress.report(static_cast<double>(done) / static_cast<double>(count));
        const SimplexSet set = simplicesIn(mesh, first + done, std::min(batch, count - done));
        for (std::size_t k = 0; k < set.size(); ++k) {
            const std::size_t simplex = first + done + k;
            text += std::to_string(simplex);
            for (std::size_t j = 0; j < mesh.shape.coordinates(); ++j)
                text += "," + io::formatNumber(set.coordinates[k * mesh.shape.coordinates() + j]);
            if (colours)
                text += "," + (colours->categories.isEmpty()
                                   ? io::formatNumber(colours->values[simplex])
                                   : io::csvCell(colours->textOf(simplex).toStdString()));
            text += '\n';
        }
        output.write(std::exchange(text, {}));
    }
}

QStringList saveCoefficients(const BodyResult& result, std::size_t first, std::size_t count,
                             const std::filesystem::path& path, DeviceRegistry& devices,
                             const Progress& progress)
{
    const SimplexSet simplices = simplicesIn(result.loaded->mesh(), first, count);
    io::RowFile file(path, simplices, 0, 0, progress);
    const taylor::Report report =
        taylor::run(jobOf(result.settings), simplices, devices, file.sink(), progress);
    file.commit();
    return toStringList(report.warnings);
}

} // namespace tessera::ui
