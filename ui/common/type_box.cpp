#include "ui/common/type_box.h"

#include <QFontMetricsF>
#include <QHash>
#include <QPainter>
#include <QPainterPath>

namespace tessera::ui {
namespace {

struct NotMaths {};

// Each entry is a name and its character.
QHash<QString, QString> symbolsIn(const char* list)
{
    QHash<QString, QString> table;
    const QStringList words = QString::fromUtf8(list).split(u' ');
    for (qsizetype k = 0; k + 1 < words.size(); k += 2)
        table.insert(words[k], words[k + 1]);
    return table;
}

const QHash<QString, QString>& mathsSymbols()
{
    static const QHash<QString, QString> table = symbolsIn(
        "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa "
        "κ "
        "lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω "
        "Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω "
        "cdot ⋅ times × pm ± mp ∓ div ÷ circ ∘ ast ∗ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ simeq ≃ "
        "equiv ≡ propto ∝ ll ≪ gg ≫ in ∈ subset ⊂ to → rightarrow → leftarrow ← Rightarrow ⇒ mapsto ↦ "
        "infty ∞ partial ∂ nabla ∇ ell ℓ hbar ħ prime ′ degree ° ldots … dots … cdots ⋯ forall ∀ exists ∃ "
        "langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ | ‖ { { } } % % $ $ & & # # _ _ "
        "sum ∑ prod ∏ int ∫ iint ∬ iiint ∭ oint ∮");
    return table;
}

bool isFunctionName(const QString& name)
{
    static const QStringList names =
        QStringLiteral("sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan "
                       "exp log ln lim max min sup inf det arg Re Im")
            .split(u' ');
    return names.contains(name);
}

class MathsSetter {
public:
    MathsSetter(QString tex, const QFont& font) : tex_(std::move(tex)), font_(font) {}

    TypeBox run(bool display)
    {
        TypeBox whole = row({1.0 * font_.pixelSize(), display});
        if (at_ < tex_.size())
            throw NotMaths();
        return whole;
    }

private:
    struct Look {
        double em;
        bool display = false;
        bool script = false;
        bool upright = false;
        bool bold = false;

        double axis() const { return 0.31 * em; } // the height of a minus sign
        double rule() const { return 0.06 * em; }
    };

    enum class Role { Plain, Name, Operator, Relation, Opening, Comma };

    struct Atom {
        TypeBox box;
        Role role = Role::Plain;
        bool limitsAround = false;
    };

    Look smaller(Look look, double factor) const
    {
        look.em = std::max(factor * look.em, 0.55 * font_.pixelSize());
        look.display = false;
        look.script = true;
        return look;
    }

    QChar peek()
    {
        while (at_ < tex_.size() && tex_[at_].isSpace())
            ++at_;
        return at_ < tex_.size() ? tex_[at_] : QChar();
    }

    bool take(QChar wanted) { return peek() == wanted && ++at_ > 0; }

    bool atCommand(QStringView name)
    {
        return peek() == u'\\' && QStringView(tex_).mid(at_ + 1).startsWith(name) &&
               !tex_.mid(at_ + 1 + name.size(), 1).leftJustified(1)[0].isLetter();
    }

    // A doubled backslash counts as one, since that is how Python's plain strings write it.
    QString commandName()
    {
        at_ += tex_.mid(at_, 2) == u"\\\\" ? 2 : 1;
        const qsizetype start = at_;
        while (at_ < tex_.size() && tex_[at_].isLetter())
            ++at_;
        if (at_ == start && at_ < tex_.size())
            ++at_;
        return tex_.mid(start, at_ - start);
    }

    TypeBox glyphs(const QString& text, const Look& look, bool italic = false) const
    {
        QFont font = font_;
        font.setPixelSize(std::max(1, qRound(look.em)));
        font.setItalic(italic);
        font.setBold(font.bold() || look.bold);
        const QFontMetricsF metrics(font);
        const QRectF ink = metrics.tightBoundingRect(text);
        return {metrics.horizontalAdvance(text) + (italic ? 0.04 * look.em : 0),
                std::max(-ink.top(), 0.5 * look.em),
                std::max(ink.bottom(), 0.0),
                {{text, font}}};
    }

    TypeBox row(const Look& look, QChar closer = u'}')
    {
        TypeBox line;
        Role previous = Role::Opening;
        while (!peek().isNull() && peek() != closer && !atCommand(u"right")) {
            Atom next = peek() == u'^' || peek() == u'_' ? Atom() : atom(look, false);
            if (next.role == Role::Operator && previous != Role::Plain)
                next.role = Role::Opening; // a sign
            const auto either = [&](Role role) { return previous == role || next.role == role; };
            double gap = 0;
            if (either(Role::Relation) || either(Role::Operator) || previous == Role::Comma)
                gap = look.script ? 0.04 : 0.2;
            else if ((previous == Role::Name && next.role != Role::Opening) ||
                     (previous == Role::Plain && next.role == Role::Name))
                gap = 0.17;
            line.width += line.runs.empty() ? 0 : gap * look.em;
            line.append(withScripts(next, look));
            previous = next.role;
        }
        return line;
    }

    TypeBox withScripts(const Atom& base, const Look& look)
    {
        std::optional<TypeBox> above;
        std::optional<TypeBox> below;
        while (peek() == u'^' || peek() == u'_') {
            std::optional<TypeBox>& slot = tex_[at_++] == u'^' ? above : below;
            if (slot)
                throw NotMaths();
            slot = atom(smaller(look, 0.72), true).box;
        }
        const TypeBox& core = base.box;
        const TypeBox high = above.value_or(TypeBox());
        const TypeBox low = below.value_or(TypeBox());
        TypeBox all;
        if (base.limitsAround) {
            const double width = std::max({core.width, high.width, low.width});
            all.place(core, {(width - core.width) / 2, 0});
            all.place(high, {(width - high.width) / 2, -core.ascent - high.descent - 0.15 * look.em});
            all.place(low, {(width - low.width) / 2, core.descent + low.ascent + 0.15 * look.em});
            return all;
        }
        all = core;
        const double rise =
            std::max({0.42 * look.em, core.ascent - 0.4 * look.em, high.descent + 0.2 * look.em});
        const double drop = std::max(
            {(above ? 0.28 : 0.2) * look.em, core.descent - 0.1 * look.em, low.ascent - 0.4 * look.em});
        if (above)
            all.place(high, {core.width + 0.03 * look.em, -rise});
        if (below)
            all.place(low, {core.width, drop});
        return all;
    }

    // An argument without braces is one character, so that x^23 is x² and then 3.
    Atom atom(const Look& look, bool isArgument)
    {
        constexpr int deepest = 24;
        const QChar c = peek();
        if (c.isNull() || QStringView(u"}^_$").contains(c) || ++depth_ > deepest)
            throw NotMaths();
        Atom made;
        if (take(u'{')) {
            made = {row(look)};
            if (!take(u'}'))
                throw NotMaths();
        } else if (c == u'\\') {
            made = command(commandName(), look);
        } else {
            const qsizetype start = at_;
            at_ += c.isHighSurrogate() ? 2 : 1;
            while (!isArgument && c.isDigit() && at_ < tex_.size() &&
                   (tex_[at_].isDigit() || tex_[at_] == u'.'))
                ++at_;
            made = symbol(tex_.mid(start, at_ - start), look);
        }
        --depth_;
        return made;
    }

    Atom symbol(QString text, const Look& look) const
    {
        text.replace(u'-', u'−').replace(u'\'', u'′').replace(u'*', u'∗').replace(u'~', u' ');
        const QChar c = text[0];
        if (QStringView(u"∑∏∫∬∭∮").contains(c)) {
            Look large = look;
            large.em *= look.display ? 1.6 : 1.15;
            return {centred(glyphs(text, large), look), Role::Name, look.display && (c == u'∑' || c == u'∏')};
        }
        const bool capitalGreek = c.script() == QChar::Script_Greek && c.isUpper();
        Atom made{glyphs(text, look, c.isLetter() && !capitalGreek && !look.upright)};
        for (const auto& [role, members] : {std::pair<Role, QStringView>(Role::Operator, u"+−⋅×±∓÷∘∗"),
                                            {Role::Relation, u"=<>≤≥≠≈∼≃≡∝≪≫∈⊂→←⇒↦"},
                                            {Role::Opening, u"([{⟨⌊⌈/"},
                                            {Role::Comma, u",;"}})
            if (members.contains(c))
                made.role = role;
        return made;
    }

    static TypeBox centred(const TypeBox& box, const Look& look)
    {
        TypeBox moved;
        moved.place(box, {0, (box.ascent - box.descent) / 2 - look.axis()});
        return moved;
    }

    Atom command(const QString& name, const Look& look)
    {
        static const QHash<QString, double> spaces{{",", 0.17},  {":", 0.22}, {";", 0.28}, {" ", 0.3},
                                                   {"!", -0.17}, {"quad", 1}, {"qquad", 2}};
        static const QHash<QString, QString> accents = symbolsIn("hat ˆ tilde ˜ dot ˙ ddot ¨ vec →");
        if (mathsSymbols().contains(name))
            return symbol(mathsSymbols()[name], look);
        if (isFunctionName(name))
            return {glyphs(name, look), Role::Name, look.display && name == u"lim"};
        if (spaces.contains(name))
            return {{spaces[name] * look.em}};
        if (name == u"frac" || name == u"dfrac" || name == u"tfrac")
            return {fraction(look, name == u"dfrac" || (look.display && name == u"frac"))};
        if (name == u"sqrt")
            return {radical(look)};
        if (name == u"left")
            return {fenced(look)};
        if (name == u"text" || name == u"operatorname")
            return {glyphs(bracedText(), look), name == u"text" ? Role::Plain : Role::Name};
        if (name == u"bar" || name == u"overline" || accents.contains(name))
            return {accented(accents.value(name), look)};
        if (name == u"mathbb") {
            static const QHash<QString, QString> sets = symbolsIn("R ℝ C ℂ N ℕ Z ℤ Q ℚ P ℙ E 𝔼");
            const QString letter = bracedText();
            return {glyphs(sets.value(letter, letter), look)};
        }
        if (name != u"mathrm" && name != u"mathbf" && name != u"mathit")
            throw NotMaths();
        Look changed = look;
        changed.upright = name != u"mathit";
        changed.bold = name == u"mathbf";
        return {atom(changed, true).box};
    }

    QString bracedText()
    {
        const qsizetype end = take(u'{') ? tex_.indexOf(u'}', at_) : -1;
        if (end < 0)
            throw NotMaths();
        const qsizetype start = std::exchange(at_, end + 1);
        return tex_.mid(start, end - start);
    }

    TypeBox fraction(const Look& look, bool fullSize)
    {
        Look inner = fullSize ? look : smaller(look, 0.8);
        inner.display = false;
        const TypeBox top = atom(inner, true).box;
        const TypeBox bottom = atom(inner, true).box;
        const double side = 0.1 * look.em;
        const double gap = (fullSize ? 0.2 : 0.13) * look.em;
        const double width = std::max(top.width, bottom.width) + 4 * side;
        TypeBox made{.width = width};
        made.place(top, {(width - top.width) / 2, -look.axis() - gap - top.descent});
        made.place(bottom, {(width - bottom.width) / 2, -look.axis() + gap + bottom.ascent});
        made.strokes.push_back(
            {QPolygonF{QPointF(side, -look.axis()), QPointF(width - side, -look.axis())}, look.rule()});
        return made;
    }

    TypeBox radical(const Look& look)
    {
        TypeBox index;
        if (take(u'[')) {
            index = row(smaller(look, 0.55), u']');
            if (!take(u']'))
                throw NotMaths();
        }
        const TypeBox inner = atom(look, true).box;
        const double em = look.em;
        const double top = -std::max(inner.ascent, 0.65 * em) - 0.16 * em;
        const double bottom = inner.descent + 0.05 * em;
        const double knee = std::lerp(bottom, top, 0.45);
        const double left = std::max(0.0, index.width - 0.3 * em);
        const double right = left + 0.72 * em + inner.width;
        TypeBox made{right + 0.08 * em, look.rule() - top, bottom};
        made.place(index, {0, knee - 0.15 * em});
        made.place(inner, {left + 0.66 * em, 0});
        made.strokes.push_back({QPolygonF({{left + 0.03 * em, knee + 0.08 * em},
                                           {left + 0.16 * em, knee},
                                           {left + 0.34 * em, bottom},
                                           {left + 0.6 * em, top},
                                           {right, top}}),
                                look.rule()});
        return made;
    }

    // \left( … \right), whose brackets are as tall as what they hold.
    TypeBox fenced(const Look& look)
    {
        const auto bracket = [&] { return take(u'.') ? TypeBox() : atom(look, true).box; };
        const TypeBox opening = bracket();
        const TypeBox inner = row(look);
        if (!atCommand(u"right"))
            throw NotMaths();
        commandName();
        const TypeBox closing = bracket();
        const double height = 2 * std::max(inner.ascent - look.axis(), inner.descent + look.axis());
        const auto stretched = [&](TypeBox box) {
            const double factor = height / (box.ascent + box.descent);
            if (box.runs.size() != 1 || factor < 1.35)
                return box;
            box.runs[0].stretch = factor;
            box.ascent *= factor;
            box.descent *= factor;
            return centred(box, look);
        };
        TypeBox made = stretched(opening);
        made.append(inner);
        made.append(stretched(closing));
        return made;
    }

    // Without a mark, a bar.
    TypeBox accented(const QString& mark, const Look& look)
    {
        TypeBox made = atom(look, true).box;
        const double top = -made.ascent - 0.13 * look.em;
        if (mark.isEmpty()) {
            made.strokes.push_back(
                {QPolygonF{QPointF(0.1 * look.em, top), QPointF(made.width, top)}, look.rule()});
            made.ascent = look.rule() - top;
            return made;
        }
        const TypeBox sign = glyphs(mark, mark == u"→" ? smaller(look, 0.6) : look);
        QPainterPath outline; // since the font's own bounds reach down to the baseline
        outline.addText({}, sign.runs[0].font, mark);
        const double foot = outline.boundingRect().bottom();
        const double width = made.width;
        made.place(sign, {(width - sign.width) / 2 + 0.06 * look.em, top + 0.05 * look.em - foot});
        made.width = width;
        return made;
    }

    const QString tex_;
    const QFont font_;
    qsizetype at_ = 0;
    int depth_ = 0;
};

} // namespace

void TypeBox::place(const TypeBox& other, QPointF at)
{
    for (Run run : other.runs) {
        run.at += at;
        runs.push_back(std::move(run));
    }
    for (const Stroke& stroke : other.strokes)
        strokes.push_back({stroke.points.translated(at), stroke.width});
    width = at.x() == width ? width + other.width : std::max(width, at.x() + other.width);
    if (other.runs.empty())
        return;
    ascent = std::max(ascent, other.ascent - at.y());
    descent = std::max(descent, other.descent + at.y());
}

void TypeBox::paint(QPainter& painter, QPointF origin) const
{
    const QPen pen = painter.pen();
    const QFont font = painter.font();
    for (const Run& run : runs) {
        painter.setFont(run.font);
        if (run.stretch == 1) {
            painter.drawText(origin + run.at, run.text);
            continue;
        }
        painter.save();
        painter.translate(origin + run.at);
        painter.scale(1, run.stretch);
        painter.drawText(QPointF(), run.text);
        painter.restore();
    }
    for (const Stroke& stroke : strokes) {
        painter.setPen(QPen(pen.color(), stroke.width, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
        painter.drawPolyline(stroke.points.translated(origin));
    }
    painter.setPen(pen);
    painter.setFont(font);
}

std::optional<TypeBox> setMaths(const QString& tex, const QFont& font, bool display)
{
    constexpr qsizetype longest = 2000;
    try {
        return tex.size() > longest ? std::nullopt : std::optional(MathsSetter(tex, font).run(display));
    } catch (const NotMaths&) {
        return std::nullopt;
    }
}

} // namespace tessera::ui
