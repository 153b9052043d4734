#pragma once

#include "ui/common/preferences.h"

/// How all of the program's windows look. Widgets follow through their palette and their font.
namespace tessera::ui {

/// The platform's style, with a button that is switched on marked in colour. Call it before making widgets.
void installStyle();

void applyTheme(Theme theme);

/// Large type and thick lines, for a projector.
void setPresentationMode(bool on);

/// By how much type and lines are enlarged now.
double presentationScale();

} // namespace tessera::ui
