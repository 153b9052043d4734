#pragma once

#include "tests/support/support.h"

#include "core/base/files.h"
#include "ui/shell/main_window.h"
#include "ui/shell/page_kinds.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QPlainTextEdit>
#include <QWheelEvent>
#include <QXmlStreamReader>

namespace tessera::test {

/// The rows of a test that runs with each way to draw in 3-D.
inline void addRenderers()
{
    QTest::addColumn<bool>("openGl");
    QTest::newRow("OpenGL") << true;
    QTest::newRow("QPainter") << false;
}

inline void scroll(QWidget* widget, QPointF position, int notches)
{
    QWheelEvent wheel(position, widget->mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &wheel);
}

inline void drag(QWidget* widget, QPoint from, QPoint to)
{
    QTest::mousePress(widget, Qt::LeftButton, {}, from);
    QTest::mouseMove(widget, to);
    QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
}

inline void hover(QWidget* widget, QPointF position)
{
    QTest::mouseMove(widget->window()->windowHandle(), widget->mapTo(widget->window(), position.toPoint()));
}

inline QRgb colourAt(QWidget* widget, QPointF position)
{
    const QImage image = widget->grab().toImage();
    return image.pixel((position * image.devicePixelRatio()).toPoint());
}

/// The contents of an SVG file's text elements; none if it is not well formed.
inline QStringList textsOfSvg(const std::string& path)
{
    QXmlStreamReader svg(QByteArray::fromStdString(readFile(path)));
    QStringList texts;
    while (!svg.atEnd())
        if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
            texts.append(svg.readElementText());
    return svg.hasError() ? QStringList() : texts;
}

/// Works a window's current page by the names of its widgets.
template <class Kind>
class Driver {
protected:
    bool openWindow(const QString& name, bool openGl = true)
    {
        window_ = std::make_unique<ui::MainWindow>(ui::PageContext{devices(), openGl}, ui::pageNamed(name));
        window_->show();
        window_->activateWindow();
        return QTest::qWaitForWindowActive(window_.get()) && settle();
    }

    Kind& page() const { return dynamic_cast<Kind&>(window_->page()); }

    /// Of several, the one in sight.
    template <class Widget = QWidget>
    Widget* find(const char* name = nullptr) const
    {
        const QList<Widget*> all = window_->page().findChildren<Widget*>(QString(name));
        const auto visible = std::ranges::find_if(all, &QWidget::isVisible);
        return visible != all.end() ? *visible : all.value(0);
    }

    QString label(const char* name) const { return find<QLabel>(name)->text(); }
    QString message() const { return label("message"); }

    bool settle() const
    {
        QApplication::processEvents();
        return QTest::qWaitFor([&] { return !window_->page().busy(); }, 120'000);
    }

    void type(const char* name, const QString& text) const
    {
        QTest::keyClick(find(name), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(find(name), text);
    }

    bool click(const char* name) const
    {
        QTest::mouseClick(find(name), Qt::LeftButton, {}, {8, find(name)->height() / 2});
        return settle();
    }

    bool press(const char* name, Qt::Key key) const
    {
        QTest::keyClick(find(name), key);
        return settle();
    }

    /// Pastes a script over the editor's, and computes it.
    bool run(const QString& script) const
    {
        find<QPlainTextEdit>("script")->selectAll();
        find<QPlainTextEdit>("script")->insertPlainText(script);
        QTest::keyClick(window_.get(), Qt::Key_Return, Qt::ControlModifier);
        return settle();
    }

    /// What the terminal prints for the page's command.
    std::string runCommand() const
    {
        std::vector<std::string> arguments;
        for (const QString& word : window_->page().command().mid(1))
            arguments.push_back(word.toStdString());
        return runProgram(TESSERA_PROGRAM, arguments).out;
    }

    /// The last in the list, once the search has filled that.
    bool chooseReferenceDevice() const
    {
        auto* device = find<QComboBox>("device");
        if (!QTest::qWaitFor([&] { return device->findData("reference") > 0; }, 120'000))
            return false;
        QTest::keyClick(device, Qt::Key_End);
        return true;
    }

    Folder folder_;
    std::unique_ptr<ui::MainWindow> window_;
};

} // namespace tessera::test
