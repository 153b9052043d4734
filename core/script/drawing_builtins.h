#pragma once

#include "core/script/builtins.h"
#include "core/script/drawing.h"

namespace tessera::array {

/// What a script has drawn so far.
struct Drawing {
    std::vector<Panel> panels;
    std::size_t current = 0;
    std::optional<Array> last; // the data of the latest mark
};

/// One of plot() and its kin, which draws into `drawing`. Empty for any other name.
std::optional<Value> drawingFunction(const std::string& name, Drawing& drawing);

/// Whether it names one of those functions.
bool isDrawingFunction(const std::string& name);

/// Whether the text seems to call one.
bool mentionsDrawing(std::string_view text);

} // namespace tessera::array
