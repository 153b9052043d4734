#include "core/lang/loop_names.h"

#include <set>

namespace tessera::lang {
namespace {

class Finder {
public:
    std::set<std::string> assigned;
    std::set<std::string> readFirst;

    bool onlyAssigns = true;

    void visit(const Block& block)
    {
        using enum Statement::Kind;
        for (const Statement& statement : block) {
            onlyAssigns &= statement.kind != Return && statement.kind != Define && statement.kind != Break &&
                           statement.kind != Append;
            if (statement.kind == Define)
                continue;
            read(statement.value);
            assign(statement.target);
            visit(statement.body);
            visit(statement.otherwise);
        }
    }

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

LoopNames namesIn(const Statement& loop)
{
    Finder finder;
    if (loop.kind == Statement::Kind::While)
        finder.read(loop.value);
    finder.visit(loop.body);
    LoopNames names{{finder.assigned.begin(), finder.assigned.end()}, {}, finder.onlyAssigns};
    for (const std::string& name : names.assigned)
        names.carried.push_back(finder.readFirst.contains(name));
    return names;
}

} // namespace tessera::lang
