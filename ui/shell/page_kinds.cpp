#include "ui/shell/page_kinds.h"

#include "core/base/files.h"
#include "ui/common/file_content.h"
#include "ui/common/file_extensions.h"
#include "ui/pages/arrays/arrays_page.h"
#include "ui/pages/bench/bench_page.h"
#include "ui/pages/body/body_page.h"
#include "ui/pages/devices/devices_page.h"
#include "ui/pages/fractal/fractal_page.h"
#include "ui/pages/functions/functions_page.h"
#include "ui/pages/lessons/lessons_page.h"
#include "ui/pages/sparse/sparse_page.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/pages/taylor/taylor_views.h"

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
    static const std::vector<PageKind> kinds = {
        {.name = "functions",
         .title = Page::tr("Functions"),
         .views = functionViewNames(),
         .extensions = {},
         .pathMembers = {},
         .viewMembers = {"view", "chosen"},
         .create = create<FunctionsPage>},
        {.name = "taylor",
         .title = Page::tr("Taylor"),
         .views = taylorViewNames(),
         .extensions = simplexExtensions(),
         .pathMembers = {"file"},
         .viewMembers = {"view", "simplex", "column", "plane"},
         .create = create<TaylorPage>},
        {.name = "body",
         .title = Page::tr("Body"),
         .views = {},
         .extensions = simplexExtensions(),
         .pathMembers = {"file"},
         .viewMembers = {"orbit", "picked"},
         .create = create<BodyPage>},
        {.name = "sparse",
         .title = Page::tr("Sparse"),
         .views = sparseViewNames(),
         .extensions = matrixExtensions(),
         .pathMembers = {"file", "rhs", "refactor/files"},
         .viewMembers = {"view"},
         .create = create<SparsePage>},
        {.name = "arrays",
         .title = Page::tr("Arrays"),
         .views = viewNames(),
         .extensions = arrayExtensions() << ".tsr",
         .pathMembers = {"inputs/file"},
         .viewMembers = {"view", "kernels"},
         .create = create<ArraysPage>},
        {.name = "fractal",
         .title = Page::tr("Fractal"),
         .views = {"mandelbrot", "julia"},
         .extensions = {".tsr"},
         .pathMembers = {},
         .viewMembers = {"mandelbrot", "julia", "exported"},
         .create = create<FractalPage>},
        {.name = "benchmarks",
         .title = Page::tr("Benchmarks"),
         .views = BenchPage::viewNames(),
         .extensions = {".json"},
         .pathMembers = {"files"},
         .viewMembers = {"view", "transfers", "phaseSize"},
         .create = create<BenchPage>},
        {.name = "devices",
         .title = Page::tr("Devices"),
         .views = DevicesPage::viewNames(),
         .extensions = {},
         .pathMembers = {},
         .viewMembers = {"view", "table"},
         .create = create<DevicesPage>},
        {.name = "lessons",
         .title = Page::tr("Lessons"),
         .views = builtInLessonNames(),
         .extensions = {".md", ".markdown"},
         .pathMembers = {"lessons/file", "lessons/pictures", "current"},
         .viewMembers = {"current", "editing"},
         .create = create<LessonsPage>},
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
    if (pageKinds()[preferred].name == "functions") // whose own files are plain text, like any other
        preferred = pageNamed("taylor");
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
