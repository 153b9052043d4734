#include "ui/plots/surface_renderer.h"

#include <QImage>
#include <QOffscreenSurface>
#include <QOpenGLBuffer>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>

namespace tessera::ui {
namespace {

// The dialect that both OpenGL 2 and OpenGL ES 2 take.
constexpr const char* vertexShader = R"(
    attribute highp vec3 position;
    attribute lowp vec3 colour;
    uniform highp mat4 projection;
    varying lowp vec3 shade;
    varying mediump float height;
    void main()
    {
        shade = colour;
        height = position.z;
        gl_Position = projection * vec4(position, 1.0);
    })";

constexpr const char* fragmentShader = R"(
    varying lowp vec3 shade;
    varying mediump float height;
    uniform mediump float lid;
    void main()
    {
        if (abs(height) > lid)
            discard;
        gl_FragColor = vec4(shade, 1.0);
    })";

} // namespace

struct SurfaceRenderer::State {
    QOffscreenSurface screen;
    QOpenGLContext context;
    QOpenGLShaderProgram program;
    QOpenGLBuffer vertices{QOpenGLBuffer::VertexBuffer};
    QOpenGLBuffer indices{QOpenGLBuffer::IndexBuffer};
    int indexCount = 0;
    std::unique_ptr<QOpenGLFramebufferObject> target;
};

SurfaceRenderer::SurfaceRenderer() : state_(std::make_unique<State>())
{
    State& s = *state_;
    if (s.context.create()) {
        s.screen.setFormat(s.context.format());
        s.screen.create();
    }
    if (activate() && !(QOpenGLFramebufferObject::hasOpenGLFramebufferObjects() &&
                        s.program.addShaderFromSourceCode(QOpenGLShader::Vertex, vertexShader) &&
                        s.program.addShaderFromSourceCode(QOpenGLShader::Fragment, fragmentShader) &&
                        s.program.link() && s.vertices.create() && s.indices.create()))
        state_.reset();
}

SurfaceRenderer::~SurfaceRenderer()
{
    activate(); // for the buffers to be freed in
}

bool SurfaceRenderer::activate()
{
    if (state_ && !(state_->context.isValid() && state_->context.makeCurrent(&state_->screen)))
        state_.reset();
    return works();
}

void SurfaceRenderer::setSurface(const Surface& surface)
{
    if (!activate())
        return;
    std::vector<unsigned> triangles;
    for (int row = 0; row < surface.sheets * surface.rows; ++row)
        for (int column = 0; column < surface.columns - 1 && (row + 1) % surface.rows != 0; ++column)
            if (const auto corners = surface.cell(row, column))
                for (const int k : {0, 1, 2, 0, 2, 3})
                    triangles.push_back((*corners)[k]);
    const auto fill = [](QOpenGLBuffer& buffer, const auto& values) {
        buffer.bind();
        buffer.allocate(values.data(), static_cast<int>(values.size() * sizeof(values[0])));
    };
    fill(state_->vertices, surface.vertices);
    fill(state_->indices, triangles);
    state_->indexCount = static_cast<int>(triangles.size());
}

QImage SurfaceRenderer::render(const Camera& camera, QSizeF size, double em, double sharpness)
{
    const QSize pixels = (size * sharpness).toSize();
    if (pixels.isEmpty() || !activate())
        return {};
    State& s = *state_;
    if (!s.target || s.target->size() != pixels) {
        QOpenGLFramebufferObjectFormat format;
        format.setAttachment(QOpenGLFramebufferObject::Depth);
        format.setSamples(4);
        s.target = std::make_unique<QOpenGLFramebufferObject>(pixels, format);
    }
    if (!s.target->bind()) {
        state_.reset();
        return {};
    }
    QOpenGLFunctions& gl = *s.context.functions();
    gl.glViewport(0, 0, pixels.width(), pixels.height());
    gl.glClearColor(0, 0, 0, 0);
    gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gl.glEnable(GL_DEPTH_TEST);

    const QRectF area({}, size);
    QMatrix4x4 toClip;
    toClip.ortho(0, static_cast<float>(size.width()), static_cast<float>(size.height()), 0, 1, -1);
    s.program.bind();
    s.program.setUniformValue("projection", toClip * camera.projection(area, em));
    s.program.setUniformValue("lid", 1.01F * Surface::halfHeight);
    s.vertices.bind();
    s.indices.bind();
    for (const auto& [name, offset] : {std::pair("position", offsetof(Surface::Vertex, position)),
                                       std::pair("colour", offsetof(Surface::Vertex, colour))}) {
        s.program.enableAttributeArray(name);
        s.program.setAttributeBuffer(name, GL_FLOAT, static_cast<int>(offset), 3, sizeof(Surface::Vertex));
    }
    gl.glDrawElements(GL_TRIANGLES, s.indexCount, GL_UNSIGNED_INT, nullptr);
    return s.target->toImage();
}

} // namespace tessera::ui
