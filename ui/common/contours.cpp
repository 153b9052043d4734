#include "ui/common/contours.h"

#include <array>
#include <cmath>
#include <map>
#include <set>

namespace tessera::ui {

// Marching squares. An edge is named by its first grid point, times 2, plus 1 if it runs to the next row.
// Each piece is directed with the higher ground on one side, so the pieces join head to tail.
QList<QPointF> contourLines(std::span<const double> heights, std::int64_t columns, double level,
                            const std::function<QPointF(std::int64_t)>& place)
{
    std::map<std::int64_t, std::int64_t> next;
    for (std::int64_t k = 0; k + columns + 1 < std::ssize(heights); ++k) {
        const std::array corners{heights[k], heights[k + 1], heights[k + columns + 1], heights[k + columns]};
        const int above =
            (corners[0] > level) + (corners[1] > level) + (corners[2] > level) + (corners[3] > level);
        if (above == 0 || above == 4)
            continue;
        const double sum = corners[0] + corners[1] + corners[2] + corners[3];
        if (k % columns == columns - 1 || !std::isfinite(sum))
            continue;
        const std::array edges{2 * k, 2 * (k + 1) + 1, 2 * (k + columns), 2 * k + 1};
        const auto high = [&](int corner) { return corners[corner % 4] > level; };
        const int turn = sum / 4 > level ? 1 : 3; // settles a saddle
        for (int entry = 0; entry < 4; ++entry) {
            if (!high(entry) || high(entry + 1))
                continue;
            int exit = entry + turn;
            while (high(exit) || !high(exit + 1))
                exit += turn;
            next[edges[entry]] = edges[exit % 4];
        }
    }

    const auto crossing = [&](std::int64_t edge) {
        const std::int64_t from = edge / 2;
        const std::int64_t to = from + (edge % 2 == 1 ? columns : 1);
        const double share = (level - heights[from]) / (heights[to] - heights[from]);
        return place(from) + share * (place(to) - place(from));
    };
    QList<QPointF> points;
    const auto follow = [&](std::int64_t edge) {
        points.append(crossing(edge));
        while (const auto piece = next.extract(edge))
            points.append(crossing(edge = piece.mapped()));
        points.append({NAN, NAN});
    };
    std::set<std::int64_t> starts; // of the open curves
    for (const auto& piece : next)
        starts.insert(piece.first);
    for (const auto& piece : next)
        starts.erase(piece.second);
    for (const std::int64_t start : starts)
        follow(start);
    while (!next.empty())
        follow(next.begin()->first);
    return points;
}

} // namespace tessera::ui
