#include "app/commands.h"

#include "core/io/mesh/meshes.h"
#include "core/moments/moments_text.h"

namespace tessera::app {

int runMoments(const Common& common, const MomentsOptions& options, Console& console, Timings& timings)
{
    Stopwatch watch;
    const Progress progress = console.progress(common.output.empty());
    io::LoadedMesh input = io::readMesh(options.input, options.dimension, progress, common.table);
    for (const std::string& note : input.notes)
        console.say("note: " + note);
    timings.read = watch.lap();

    const mesh::Treatment treatment = options.treatment == "solid"     ? mesh::Treatment::Solid
                                      : options.treatment == "surface" ? mesh::Treatment::Surface
                                                                       : mesh::Treatment::Automatic;
    const mesh::Overlaps overlaps = options.overlaps == "add" ? mesh::Overlaps::Add : mesh::Overlaps::Union;
    const mesh::Body body = mesh::makeBody(input.mesh, treatment, options.input, progress, overlaps);
    input = {};
    for (const std::string& note : body.notes)
        console.say("note: " + note);
    for (const std::string& warning : body.warnings)
        console.say("warning: " + warning);
    timings.compile = watch.lap();

    DeviceRegistry devices;
    const taylor::Moments moments = taylor::momentsOf(
        body,
        {options.order, common.device, common.threads, common.precision.value_or(Type::F64), common.repeat},
        devices, progress);
    for (const std::string& note : moments.report.notes)
        console.say("note: " + note);
    for (const std::string& warning : moments.report.warnings)
        console.say("warning: " + warning);
    timings += moments.report.timings;
    watch.lap();

    const std::string extension = extensionOf(common.output);
    console.deliver(common.output, extension == ".csv" ? taylor::momentsAsCsv(moments)
                                   : extension == ".json" || common.json
                                       ? taylor::momentsAsJson(body, moments)
                                       : taylor::momentsAsText(body, moments));
    timings.write += watch.lap();
    return 0;
}

} // namespace tessera::app
