#include "ui/pages/page_kinds.h"

#include "core/base/files.h"
#include "ui/models/file_content.h"
#include "ui/pages/arrays_page.h"
#include "ui/pages/bench_page.h"
#include "ui/pages/body_page.h"
#include "ui/pages/devices_page.h"
#include "ui/pages/fractal_page.h"
#include "ui/pages/lessons_page.h"
#include "ui/pages/sparse_page.h"
#include "ui/pages/taylor_page.h"
#include "ui/pages/taylor_views.h"

namespace tessera::ui {
namespace {

template <class Kind>
Page* create(const PageContext& context, const QString& file)
{
    return new Kind(context, file);
}

} // namespace

const std::vector<PageKind>& pageKinds()
{
    static const QStringList numbers{".csv", ".tsv", ".txt", ".json", ".npy"};
    static const QStringList meshes{".obj", ".stl", ".ply", ".off", ".msh", ".vtk", ".node", ".ele", ".mesh"};
    static const std::vector<PageKind> kinds = {
        {"taylor", Page::tr("Taylor"), taylorViewNames(), numbers + meshes, create<TaylorPage>},
        {"body", Page::tr("Body"), {}, numbers + meshes, create<BodyPage>},
        {"sparse", Page::tr("Sparse"), sparseViewNames(),
         numbers + QStringList{".mtx", ".mm", ".rb", ".hb", ".rua", ".rsa", ".npz", ".gz", ".tgz"},
         create<SparsePage>},
        {"arrays", Page::tr("Arrays"), viewNames(), numbers + QStringList{".png", ".tsr"},
         create<ArraysPage>},
        {"fractal", Page::tr("Fractal"), {"mandelbrot", "julia"}, {".tsr"}, create<FractalPage>},
        {"benchmarks", Page::tr("Benchmarks"), BenchPage::viewNames(), {".json"}, create<BenchPage>},
        {"devices", Page::tr("Devices"), DevicesPage::viewNames(), {}, create<DevicesPage>},
        {"lessons", Page::tr("Lessons"), builtInLessonNames(), {".md", ".markdown"}, create<LessonsPage>},
    };
    return kinds;
}

std::optional<int> findPage(const QString& name)
{
    const auto found = std::ranges::find(pageKinds(), name, &PageKind::name);
    return found == pageKinds().end() ? std::nullopt : std::optional<int>(found - pageKinds().begin());
}

int pageNamed(const QString& name)
{
    QStringList names;
    for (const PageKind& kind : pageKinds())
        names.append(kind.name);
    if (!names.contains(name))
        throw InputError("unknown page " + quote(name.toStdString()),
                         "The pages are: " + names.join(", ").toStdString() + ".");
    return static_cast<int>(names.indexOf(name));
}

int pageFor(const QString& file, int preferred)
{
    const QStringList suited = pagesSuiting(file);
    if (suited.contains(pageKinds()[preferred].name))
        return preferred;
    for (const QString& name : suited)
        if (const std::optional<int> index = findPage(name))
            return *index;
    const QString extension = QString::fromStdString(extensionOf(file.toStdString()));
    const auto opens = [&](const PageKind& kind) { return kind.extensions.contains(extension); };
    const auto first = std::ranges::find_if(pageKinds(), opens);
    return first == pageKinds().end() || opens(pageKinds()[preferred])
               ? preferred
               : static_cast<int>(first - pageKinds().begin());
}

} // namespace tessera::ui
