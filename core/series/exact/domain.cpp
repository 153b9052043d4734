#include "core/series/exact/domain.h"

namespace tessera::series::exact {
namespace {

enum class Side { Below, On, Above, Unknown };

Side sideOfZero(const Ball& x, const Trial& trial)
{
    if (arb_is_positive(x))
        return Side::Above;
    if (arb_is_negative(x))
        return Side::Below;
    const bool vanishes = trial.last && mag_cmp_2exp_si(x.radius(), -trial.bits / 2) < 0;
    return x.isZero() || (vanishes && arb_is_finite(x)) ? Side::On : Side::Unknown;
}

// What an operation needs of its argument. An empty reason allows that side.
struct Need {
    Ball distance; // from the edge
    std::string_view below;
    std::string_view on;
};

Need needOfPower(const Node& node, const Ball& x, const Ball& p)
{
    const bool whole = arb_is_int(p);
    const bool negative = arb_is_negative(p);
    if (whole && !negative)
        return {1, "", ""};
    const std::string_view ofZero =
        node.dependsOnU || !arb_is_positive(p) ? "it takes a fractional power of zero" : "";
    return {x, whole ? "" : "it takes a fractional power of a negative number",
            negative ? "it takes a negative power of zero" : ofZero};
}

Need needOfSpecial(const Node& node, const Ball& x, int bits)
{
    using kernel::Op;
    constexpr std::string_view outside = "its argument is not between -1 and 1";
    const auto function = static_cast<Special>(node.index);
    if (function == Special::Erfinv)
        return {apply(Op::Sub, 1, apply(Op::Abs, x, 0, bits), bits), outside, outside};
    if (function != Special::Gamma && function != Special::LogGamma)
        return {1, "", ""};
    const double nearestPole = std::min(0.0, std::round(x.nearestDouble()));
    return {apply(Op::Sub, x, nearestPole, bits), "", "it meets a pole of the gamma function"};
}

// A function of u needs its argument strictly inside the domain; a plain number may lie on the edge.
Need needOf(const Node& node, const Ball& x, const Ball& p, int bits)
{
    using kernel::Op;
    constexpr std::string_view logarithm = "it takes the logarithm of zero or less";
    constexpr std::string_view sine = "its argument is not between -1 and 1";
    const auto ifOfU = [&](std::string_view reason) { return node.dependsOnU ? reason : ""; };
    if (node.kind == Node::Kind::Special)
        return needOfSpecial(node, x, bits);
    switch (node.op) {
    case Op::Div: return {x, "", "it divides by zero"};
    case Op::Pow: return needOfPower(node, x, p);
    case Op::Log: return {x, logarithm, logarithm};
    case Op::Log1p: return {apply(Op::Add, x, 1, bits), logarithm, logarithm};
    case Op::Tan: return {apply(Op::Cos, x, 0, bits), "", "it takes the tangent of a right angle"};
    case Op::Sqrt:
        return {x, "it takes the square root of a negative number",
                ifOfU("it takes the square root of zero, which has no derivative")};
    case Op::Abs:
        return {node.dependsOnU ? x : Ball(1), "",
                "it takes the absolute value of zero, which has no derivative"};
    case Op::Asin:
    case Op::Acos: return {apply(Op::Sub, 1, apply(Op::Abs, x, 0, bits), bits), sine, ifOfU(sine)};
    default: return {1, "", ""};
    }
}

} // namespace

Outcome checkDomain(const Node& node, Ball& x, const Ball& p, const Trial& trial)
{
    const Need need = needOf(node, x, p, trial.bits);
    const Side side = sideOfZero(need.distance, trial);
    const auto stop = [&](Outcome::Kind kind, std::string_view reason) {
        return Outcome{.kind = kind, .hazard = {node.origin, std::string(reason), node.dependsOnU}};
    };
    if (side == Side::Unknown)
        return stop(Outcome::Kind::NeedsBits, "");
    if (side == Side::Below && !need.below.empty())
        return stop(Outcome::Kind::Undefined, need.below);
    if (side == Side::On && !need.on.empty())
        return stop(node.dependsOnU ? Outcome::Kind::Singular : Outcome::Kind::Undefined, need.on);
    if (side == Side::On)
        x = std::round(x.nearestDouble());
    return {};
}

bool isCorner(const Node& node, const Ball& x, const Ball& p, const Trial& trial)
{
    using kernel::Op;
    const bool halfPower = node.op == Op::Pow && !arb_is_int(p) && arb_is_int_2exp_si(p, -1);
    const bool twoSigns = node.op == Op::Abs || node.op == Op::Sqrt || halfPower;
    return twoSigns && node.dependsOnU && trial.shift > 0 &&
           arf_cmpabs_2exp_si(arb_midref(arb_srcptr(x)), -trial.shift / 2) < 0;
}

std::optional<Ball> stepOf(const Node& node, const Ball& a, const Ball& b, const Trial& trial)
{
    using kernel::Op;
    if (node.kind == Node::Kind::Preference)
        return Ball(arf_cmp(arb_midref(arb_srcptr(a)), arb_midref(arb_srcptr(b))) < 0);
    if (!arb_is_finite(a) || !arb_is_finite(b))
        return std::nullopt;
    Ball edge = b;
    if (node.op == Op::Floor) { // the nearest whole number
        arb_get_mid_arb(edge, apply(Op::Add, a, 0.5, trial.bits));
        arb_floor(edge, edge, trial.bits);
    }
    const Side side = sideOfZero(apply(Op::Sub, a, edge, trial.bits), trial);
    if (side == Side::Unknown)
        return std::nullopt;
    if (node.op == Op::Floor)
        return apply(Op::Sub, edge, side == Side::Below, trial.bits);
    return Ball(side == Side::On ? node.op != Op::Less : side == Side::Below && node.op != Op::Equal);
}

} // namespace tessera::series::exact
