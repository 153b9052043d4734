#include "ui/pages/body/body_model.h"

#include "core/moments/moments_text.h"

namespace tessera::ui {
namespace {

struct TextOutput : Output {
    void write(std::string_view bytes) override { text += bytes; }

    std::string text;
};

QStringList axisNames(int dimension)
{
    QStringList names;
    for (int axis = 0; axis < dimension; ++axis)
        names.append(QString::fromStdString(taylor::axisName(axis, dimension)));
    return names;
}

} // namespace

void BodyModel::setInputs(const BodyInputs& inputs)
{
    if (inputs == inputs_)
        return;
    const bool repicked = std::exchange(inputs_, inputs).picked != inputs.picked;
    emit inputsChanged();
    if (repicked)
        inspect();
}

void BodyModel::compute(bool reread)
{
    if (reread)
        loaded_.reset();
    if (loaded_ && loaded_->source == inputs_.source)
        return measure();
    runner_.start(
        [this, source = inputs_.source, earlier = loaded_](const Progress& progress) -> JobRunner::Delivery {
            return [this, loaded = loadBody(source, earlier.get(), progress)] {
                loaded_ = loaded;
                measure();
            };
        });
}

void BodyModel::measure()
{
    runner_.start([this, loaded = loaded_, settings = inputs_.settings,
                   earlier = result_](const Progress& progress) -> JobRunner::Delivery {
        return [this, result = computeBody(loaded, settings, earlier.get(), devices_, progress)] {
            result_ = result;
            emit resultChanged();
            inspect();
        };
    });
}

bool BodyModel::hasPicked() const
{
    return result_ && inputs_.picked && *inputs_.picked < result_->loaded->mesh().size();
}

void BodyModel::inspect()
{
    inspector_.cancel();
    picked_ = {};
    if (!hasPicked()) {
        emit pickedChanged();
        return;
    }
    const SimplexSet simplex = simplicesIn(result_->loaded->mesh(), *inputs_.picked, 1);
    const std::ptrdiff_t d = simplex.shape.dimension;
    picked_.columns = axisNames(simplex.shape.dimension);
    for (int k = 0; k < simplex.shape.vertices; ++k)
        picked_.add("v" + std::to_string(k),
                    {simplex.coordinates.begin() + k * d, simplex.coordinates.begin() + (k + 1) * d});
    emit pickedChanged();
    inspector_.start(
        [this, simplex, job = jobOf(result_->settings)](const Progress& progress) -> JobRunner::Delivery {
            RowTable table;
            taylor::run(job, simplex, devices_, table, progress);
            return [this, table] {
                for (std::size_t k = 0; k < table.columns().size(); ++k)
                    picked_.add(table.columns()[k], {table.at(0, k)});
                emit pickedChanged();
            };
        });
}

NamedRows BodyModel::properties() const
{
    NamedRows rows{axisNames(result_->moments->dimension)};
    for (int k = 0; k < rows.columns.size(); ++k) // the last rows go by principal axis
        rows.columns[k] = QStringLiteral("%1 (%2)").arg(k + 1).arg(rows.columns[k]);
    for (taylor::Property& property : taylor::propertiesOf(*result_->moments))
        rows.add(property.name, std::move(property.values));
    rows.names.replaceInStrings("_", " ");
    rows.names[0] = QString::fromLatin1(nameOfMeasure(result_->loaded->body.kind));
    return rows;
}

NamedRows BodyModel::moments() const
{
    const taylor::Moments& m = *result_->moments;
    NamedRows rows{{tr("Raw"), tr("Central"), tr("Cumulant")}};
    const std::vector<std::string> names = taylor::momentNames(m.dimension, m.order);
    for (std::size_t k = 0; k < names.size(); ++k)
        rows.add(names[k], {m.raw[k], m.central[k], m.cumulants[k]});
    return rows;
}

std::optional<TaylorInputs> BodyModel::pickedForTaylor() const
{
    if (!hasPicked())
        return std::nullopt;
    TextOutput table;
    writeSimplices({result_->loaded, {}}, *inputs_.picked, 1, table, {});
    return TaylorInputs{.file = tr("Simplex %1 of %2").arg(*inputs_.picked).arg(result_->loaded->name),
                        .table = QString::fromStdString(table.text),
                        .formula = result_->settings.formula,
                        .order = result_->settings.order};
}

} // namespace tessera::ui
