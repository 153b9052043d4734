#include "core/lang/loop_names.h"

#include <set>

namespace tessera::lang {
namespace {

class Finder {
public:
    std::set<std::string> assigned;
    std::set<std::string> readFirst;

    bool visit(const Block& block)
    {
        for (const Statement& statement : block) {
            if (statement.kind == Statement::Kind::Return || statement.kind == Statement::Kind::Define)
                return false;
            read(statement.value);
            assign(statement.target);
            if (!visit(statement.body))
                return false;
        }
        return true;
    }

private:
    void read(const Expression& e)
    {
        if (e.kind == Expression::Kind::Name && !assigned.contains(e.text))
            readFirst.insert(e.text);
        for (const Expression& child : e.children)
            read(child);
    }

    void assign(const Expression& target)
    {
        if (target.kind == Expression::Kind::Name) {
            assigned.insert(target.text);
        } else if (target.kind == Expression::Kind::Index) {
            read(target);
            assign(target.children.front());
        } else {
            for (const Expression& child : target.children)
                assign(child);
        }
    }
};

} // namespace

std::optional<LoopNames> namesIn(const Statement& loop)
{
    Finder finder;
    if (!finder.visit(loop.body))
        return std::nullopt;
    LoopNames names{{finder.assigned.begin(), finder.assigned.end()}, {}};
    for (const std::string& name : names.assigned)
        names.carried.push_back(finder.readFirst.contains(name));
    return names;
}

} // namespace tessera::lang
