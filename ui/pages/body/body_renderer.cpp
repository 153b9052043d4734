#include "ui/pages/body/body_renderer.h"

#include <QOffscreenSurface>
#include <QOpenGLBuffer>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>

#include <span>

namespace tessera::ui {
namespace {

// The light and the glass are those of body_light.h.
constexpr const char* facetVertexShader = R"(
    attribute highp vec3 position;
    attribute lowp vec3 colour;
    attribute mediump vec3 normal;
    attribute mediump vec3 corner;
    attribute mediump vec3 creases;
    uniform highp mat4 projection;
    uniform highp mat4 rotation;
    uniform highp mat4 toBall;
    uniform highp vec4 plane;
    varying lowp vec3 shade;
    varying highp vec3 weights;
    varying mediump vec3 creased;
    varying highp vec3 inBall;
    covered varying highp float height;
    void main()
    {
        mediump vec3 n = normalize((rotation * vec4(2.0 * normal - 1.0, 0.0)).xyz);
        n = n.z < 0.0 ? -n : n;
        mediump float key = max(0.0, dot(n, vec3(-0.55, 0.45, 0.7)));
        mediump float fill = max(0.0, dot(n, vec3(0.8, -0.1, 0.59)));
        mediump float gloss = pow(max(0.001, dot(n, vec3(-0.3, 0.24, 0.923))), 24.0);
        shade = colour * (0.46 + 0.06 * n.y + 0.55 * key + 0.16 * fill) + 0.12 * gloss;
        weights = corner;
        creased = creases;
        inBall = (toBall * vec4(position, 1.0)).xyz;
        height = dot(plane, vec4(position, 1.0));
        gl_Position = projection * vec4(position, 1.0);
    })";

// Edges fade out as a facet shrinks to a few pixels. `inks` has the shade of edges and that of creases.
constexpr const char* facetFragmentShader = R"(
    uniform lowp vec4 section;
    uniform lowp vec4 glass;
    uniform highp vec3 outward;
    uniform highp vec3 stepToCut;
    uniform highp float unit;
    uniform mediump vec2 inks;
    varying lowp vec3 shade;
    varying highp vec3 weights;
    varying mediump vec3 creased;
    varying highp vec3 inBall;
    covered varying highp float height;
    highp float least(highp vec3 v) { return min(v.x, min(v.y, v.z)); }
    void main()
    {
        highp vec3 across = dFdx(weights);
        highp vec3 down = dFdy(weights);
        highp vec3 altitudes = 1.0 / max(unit * sqrt(across * across + down * down), 1e-6);
        highp vec3 distances = abs(weights) * altitudes;
        highp float size = max(altitudes.x, max(altitudes.y, altitudes.z));
        highp float edge = clamp((size - 2.0) / 6.0, 0.0, 1.0) * (1.0 - min(1.0, least(distances)));
        highp float crease = clamp(1.9 - 2.0 * least(distances + 9.0 * (1.0 - creased)), 0.0, 1.0);
        if (height > 0.0)
            discard;
        bool inSection = section.a > 0.0 && !gl_FrontFacing;
        lowp vec3 surface = inSection ? section.rgb : shade * (1.0 - max(inks.x * edge, inks.y * crease));

        highp vec3 point = inSection ? inBall + height * stepToCut : inBall;
        highp float along = dot(point, outward);
        highp float reach = sqrt(max(0.0, 1.0 - dot(point, point) + along * along));
        highp float opacity = reach > 0.0 && along < reach ? 0.12 + 0.4 * (1.0 - reach) * (1.0 - reach) : 0.0;
        gl_FragColor = vec4(mix(surface, glass.rgb, glass.a * opacity), 1.0);
    })";

struct FacetVertex {
    QVector3D position;
    std::array<std::uint8_t, 4> colour;
    std::array<std::uint8_t, 4> normal;
    std::array<std::uint8_t, 4> corner;
    std::array<std::uint8_t, 4> creases;
};

// Facets on the graphics card, in buffers between which a frame can be given up.
using Batches = std::vector<std::pair<QOpenGLBuffer, int>>;

Batches uploaded(const std::vector<Facet>& facets, const BodyFrame& frame, const Progress& progress)
{
    constexpr std::size_t most = 40'000;
    const auto byte = [](auto x) { return static_cast<std::uint8_t>(x); };
    Batches batches;
    std::vector<FacetVertex> vertices;
    for (std::size_t first = 0; first < facets.size(); first += most) {
        progress.check();
        vertices.clear();
        for (const Facet& facet : std::span(facets).subspan(first, std::min(most, facets.size() - first))) {
            const auto& [a, b, c] = facet.corners;
            const QVector3D normal = QVector3D::crossProduct(b - a, c - a);
            const QVector3D n = normal * (127 / std::max(normal.length(), 1e-18F)) + QVector3D(128, 128, 128);
            const QRgb rgb = frame.colourOf(facet.simplex);
            const auto crease = [&](int side) { return byte((facet.creases >> side & 1) * 255); };
            for (int k = 0; k < 3; ++k) {
                const auto weight = [&](int side) {
                    return byte(((facet.innerSides | 1 << k) >> side & 1) * 255);
                };
                vertices.push_back({facet.corners[k],
                                    {byte(qRed(rgb)), byte(qGreen(rgb)), byte(qBlue(rgb))},
                                    {byte(n[0]), byte(n[1]), byte(n[2])},
                                    {weight(0), weight(1), weight(2)},
                                    {crease(0), crease(1), crease(2)}});
            }
        }
        QOpenGLBuffer buffer;
        if (buffer.create() && buffer.bind())
            buffer.allocate(vertices.data(), static_cast<int>(vertices.size() * sizeof(FacetVertex)));
        batches.emplace_back(buffer, static_cast<int>(vertices.size()));
    }
    return batches;
}

bool samePaint(const BodyFrame& a, const BodyFrame& b)
{
    return a.result->loaded == b.result->loaded && a.result->colours == b.result->colours &&
           a.display.colourMap == b.display.colourMap && a.inks == b.inks;
}

} // namespace

struct BodyRenderer::State {
    void draw(Batches& facets, const QVector4D& plane, const Progress& progress)
    {
        program.setUniformValue("plane", plane);
        for (auto& [buffer, count] : facets) {
            progress.check();
            buffer.bind();
            for (const auto& [name, offset] : {std::pair("position", offsetof(FacetVertex, position)),
                                               std::pair("colour", offsetof(FacetVertex, colour)),
                                               std::pair("normal", offsetof(FacetVertex, normal)),
                                               std::pair("corner", offsetof(FacetVertex, corner)),
                                               std::pair("creases", offsetof(FacetVertex, creases))}) {
                program.enableAttributeArray(name);
                program.setAttributeBuffer(name, offset == 0 ? GL_FLOAT : GL_UNSIGNED_BYTE,
                                           static_cast<int>(offset), 3, sizeof(FacetVertex));
            }
            context.functions()->glDrawArrays(GL_TRIANGLES, 0, count);
            context.functions()->glFinish();
        }
    }

    QOpenGLContext context;
    QOpenGLShaderProgram program;
    std::array<std::unique_ptr<QOpenGLFramebufferObject>, 2> targets; // for still and for moving pictures
    std::optional<BodyFrame> painted;                                 // what the batches were made for
    std::array<Batches, 2> batches;                                   // fine and coarse
    std::optional<Cut> cut;
    Batches section;
};

BodyRenderer::BodyRenderer(QOffscreenSurface& surface) : surface_(surface), state_(std::make_unique<State>())
{
    State& s = *state_;
    s.context.setFormat(surface.format());
    s.context.create();
    // Taken at a pixel's centre, outside a sliver, the height could bring back a speck of what is cut away.
    const bool embedded = s.context.isOpenGLES();
    const QByteArray head = embedded ? "#define covered\n" : "#version 120\n#define covered centroid\n";
    const QByteArray extension = embedded ? "#extension GL_OES_standard_derivatives : enable\n" : "";
    if (activate() && !(QOpenGLFramebufferObject::hasOpenGLFramebufferObjects() &&
                        s.program.addShaderFromSourceCode(QOpenGLShader::Vertex, head + facetVertexShader) &&
                        s.program.addShaderFromSourceCode(QOpenGLShader::Fragment,
                                                          extension + head + facetFragmentShader) &&
                        s.program.link()))
        state_.reset();
}

BodyRenderer::~BodyRenderer()
{
    activate(); // for the buffers to be freed in
}

bool BodyRenderer::activate()
{
    if (state_ && !(state_->context.isValid() && state_->context.makeCurrent(&surface_)))
        state_.reset();
    return state_ != nullptr;
}

QImage BodyRenderer::render(const BodyFrame& frame, const Progress& progress)
{
    if (!activate())
        return {};
    State& s = *state_;
    const BodyScene& scene = frame.scene();
    if (!s.painted || !samePaint(*s.painted, frame)) {
        s.batches = {};
        s.cut.reset();
    }
    s.painted = frame;
    Batches& batches = s.batches[&frame.shapes() != &scene.fine];
    if (batches.empty())
        batches = uploaded(frame.shapes().facets, frame, progress);
    if (s.cut != frame.display.cut)
        s.section = uploaded(scene.section(frame.display.cut), frame, progress);
    s.cut = frame.display.cut;

    const QSize pixels = frame.pixels();
    std::unique_ptr<QOpenGLFramebufferObject>& target = s.targets[frame.moving];
    if (!target || target->size() != pixels) {
        QOpenGLFramebufferObjectFormat format;
        format.setAttachment(QOpenGLFramebufferObject::CombinedDepthStencil);
        format.setSamples(frame.moving ? 0 : 4);
        target = std::make_unique<QOpenGLFramebufferObject>(pixels, format);
    }
    QOpenGLFunctions& gl = *s.context.functions();
    if (!target->bind() || gl.glGetError() == GL_OUT_OF_MEMORY) {
        state_.reset();
        return {};
    }
    gl.glViewport(0, 0, pixels.width(), pixels.height());
    gl.glClearColor(0, 0, 0, 0);
    gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gl.glEnable(GL_DEPTH_TEST);

    QMatrix4x4 toClip;
    toClip.ortho(0, static_cast<float>(frame.size.width()), static_cast<float>(frame.size.height()), 0, 1,
                 -1);
    s.program.bind();
    s.program.setUniformValue("projection", toClip * frame.orbit().projection({{}, frame.size}));
    s.program.setUniformValue("rotation", frame.orbit().rotation());
    s.program.setUniformValue("unit", static_cast<float>(frame.sharpness));
    s.program.setUniformValue("inks", frame.display.edges ? 0.3F : 0.0F, frame.display.creases ? 0.6F : 0.0F);
    const std::optional<Glass> shown = frame.glass();
    const Glass glass = shown.value_or(Glass());
    s.program.setUniformValue("glass", shown ? frame.inks.glass : QColor(Qt::transparent));
    s.program.setUniformValue("toBall", glass.toBall);
    s.program.setUniformValue("outward", glass.outward);
    s.program.setUniformValue("stepToCut", glass.toBall.mapVector(frame.stepToCut()));
    s.program.setUniformValue("section",
                              frame.paintsBacksAsSection() ? frame.inks.section : QColor(Qt::transparent));
    s.draw(batches, scene.plane(frame.display.cut), progress);
    s.draw(s.section, scene.plane({}), progress);
    return target->toImage();
}

} // namespace tessera::ui
