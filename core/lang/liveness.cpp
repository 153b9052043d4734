// A pass goes backwards through a block: a name is live from each place that reads it back to one that
// assigns it.
#include "core/lang/liveness.h"

#include <ranges>

namespace tessera::lang {
namespace {

void addNamesRead(const Expression& e, Names& names)
{
    if (e.kind == Expression::Kind::Name)
        names.insert(e.text);
    for (const Expression& child : e.children)
        addNamesRead(child, names);
}

void passTarget(const Expression& target, Names& live)
{
    if (target.kind == Expression::Kind::Name)
        live.erase(target.text);
    else if (target.kind == Expression::Kind::Index)
        addNamesRead(target, live);
    else
        for (const Expression& part : std::views::reverse(target.children))
            passTarget(part, live);
}

void addNamesInLambdas(const Expression& e, Names& names)
{
    if (e.kind == Expression::Kind::Lambda)
        return addNamesRead(e, names);
    for (const Expression& child : e.children)
        addNamesInLambdas(child, names);
}

template <class Visit>
void forEachStatement(const Block& block, const Visit& visit)
{
    for (const Statement& statement : block) {
        visit(statement);
        if (statement.kind != Statement::Kind::Define) {
            forEachStatement(statement.body, visit);
            forEachStatement(statement.otherwise, visit);
        }
    }
}

} // namespace

struct Liveness::Context {
    const Names& captured; // by functions, which may be called at any time
    const Names* afterLoop = nullptr;
    const Names* betweenSteps = nullptr;
    bool recordsLoops = false;
    bool recordsAll = false;
};

Liveness::Liveness(const Block& script)
{
    ofFunction(script, false);
}

// Gives what is live at its start.
Names Liveness::ofFunction(const Block& body, bool records)
{
    Names captured;
    forEachStatement(body, [&](const Statement& statement) {
        addNamesInLambdas(statement.value, captured);
        addNamesInLambdas(statement.target, captured);
        if (statement.kind != Statement::Kind::Define)
            return;
        Names free = ofFunction(statement.body, true);
        for (auto parameter = statement.target.children.begin() + 1;
             parameter != statement.target.children.end(); ++parameter)
            free.erase(parameter->text);
        captured.merge(free);
    });
    Names live = captured;
    pass(body, live, {.captured = captured, .recordsLoops = true, .recordsAll = records});
    return live;
}

void Liveness::pass(const Block& block, Names& live, const Context& context)
{
    using enum Statement::Kind;
    for (const Statement& statement : std::views::reverse(block)) {
        const bool isLoop = statement.kind == For || statement.kind == While;
        if (context.recordsAll || (isLoop && context.recordsLoops))
            after_[&statement] = live;
        switch (statement.kind) {
        case Assign: passTarget(statement.target, live); break;
        case Update:
        case Append:
        case Define: addNamesRead(statement.target, live); break;
        case For:
        case While: passLoop(statement, live, context); break;
        case If: {
            Names otherwise = live;
            pass(statement.body, live, context);
            pass(statement.otherwise, otherwise, context);
            live.merge(otherwise);
            break;
        }
        case Return: live.clear(); break;
        case Break: live = *context.afterLoop; break;
        case Continue: live = *context.betweenSteps; break;
        default: break;
        }
        addNamesRead(statement.value, live);
        live.insert(context.captured.begin(), context.captured.end());
    }
}

// One pass finds what a step reads before it assigns it. Only then can a second one record the statements.
void Liveness::passLoop(const Statement& loop, Names& live, const Context& context)
{
    const Names after = live;
    Context inside{context.captured, &after, &after};
    pass(loop.body, live, inside);
    if (loop.kind == Statement::Kind::For)
        passTarget(loop.target, live);
    else
        addNamesRead(loop.value, live);
    live.insert(after.begin(), after.end());
    if (!context.recordsLoops)
        return;

    Names atEnd = between_[&loop] = live;
    pass(loop.body, atEnd, {context.captured, &after, &live, true, true});
}

void addAssignedNames(const Expression& target, Names& names)
{
    if (target.kind == Expression::Kind::Name)
        names.insert(target.text);
    else if (target.kind == Expression::Kind::Index)
        addAssignedNames(target.children[0], names);
    else
        for (const Expression& part : target.children)
            addAssignedNames(part, names);
}

void addAssignedNames(const Statement& statement, Names& names)
{
    if (statement.kind == Statement::Kind::Define)
        return addAssignedNames(statement.target.children[0], names);
    addAssignedNames(statement.target, names);
    for (const Block* block : {&statement.body, &statement.otherwise})
        for (const Statement& inner : *block)
            addAssignedNames(inner, names);
}

} // namespace tessera::lang
