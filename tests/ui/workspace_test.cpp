// What the window stores: workspaces, recovery and preferences.

#include "tests/ui/workspace_driver.h"

#include "core/io/array/arrays.h"
#include "tests/support/saved_run.h"
#include "tests/ui/dialogs.h"
#include "ui/common/appearance.h"
#include "ui/common/input_files.h"
#include "ui/pages/fractal/fractal_page.h"
#include "ui/pages/fractal/fractal_view.h"
#include "ui/pages/sparse/sparse_page.h"

#include <QFileDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QMenuBar>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>

namespace workspace_test {

using namespace tessera;
using namespace tessera::ui;
using test::answer;
using test::chooseFile;
using test::versionOne;
using test::whenAsked;

namespace {

constexpr const char* scatteredWorkspace = R"json({
  "format": "tessera-workspace", "version": 1, "page": "arrays",
  "pages": {
    "arrays": {"script": "sum(a + b)",
               "inputs": [{"name": "a", "file": "one/w.csv"}, {"name": "b", "file": "two/w.csv"}]},
    "taylor": {"file": "one/cell.ele", "order": 1},
    "body": {"file": "one/cell.ele", "order": 2},
    "sparse": {"file": "L.mtx", "rhs": "one/w.csv", "view": "refactor",
               "refactor": {"over": "files", "files": ["next.mtx"]}},
    "benchmarks": {"files": ["run.json"], "measure": false},
    "lessons": {"lessons": [{"file": "own.md"}], "current": "own.md"}
  }
})json";

QJsonObject jsonIn(const std::string& path)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(path))).object();
}

QPushButton* buttonSaying(const QWidget& window, const QString& text)
{
    for (QPushButton* button : window.findChildren<QPushButton*>())
        if (button->isVisible() && button->text() == text)
            return button;
    return nullptr;
}

} // namespace

class WorkspaceTest : public QObject, test::WorkspaceDriver {
    Q_OBJECT

    // A workspace in which each page that can has inputs.
    QString writeScattered(const std::string& home) const
    {
        QDir().mkpath(path(home + "/one"));
        QDir().mkpath(path(home + "/two"));
        folder_.write(home + "/one/w.csv", "1,2\n");
        folder_.write(home + "/two/w.csv", "2,4\n");
        folder_.write(home + "/one/cell.node", "4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n");
        folder_.write(home + "/one/cell.ele", "1 4 0\n1 1 2 3 4\n");
        for (const char* name : {"/L.mtx", "/next.mtx"})
            folder_.write(home + name,
                          "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n");
        folder_.write(home + "/run.json", test::madeUpRun);
        folder_.write(home + "/own.md", "# Own\n");
        return folder_.write(home + "/all.tessera", scatteredWorkspace).c_str();
    }

private slots:
    void cleanup()
    {
        window_.reset();
        applyTheme(Theme::System);
        setPresentationMode(false);
    }

    void versionOneOpensAndIsWrittenBackAsItWas()
    {
        const QString file = writeVersionOne("kept");
        QVERIFY(start(file));
        QCOMPARE(window_->windowTitle(), "one.tessera[*] – Tessera");
        QCOMPARE(label("words"), "42.0");
        QCOMPARE(page().model().outcome()->device.id, "reference");
        QCOMPARE(page().model().outcome()->value.dtype(), DType::F32);
        for (const char* name : {"taylor", "body", "sparse", "benchmarks", "devices", "lessons"}) {
            QVERIFY(show(name));
            QCOMPARE(window_->page().failure(), "");
        }
        QVERIFY(show("fractal"));
        const auto& fractal = dynamic_cast<FractalPage&>(window_->page());
        QVERIFY(qAbs(*fractal.model(FractalPage::Julia).frame()->countAt({1, 2}) - (0.25 + 1 + 2 + 33)) <
                0.01);
        QTest::keyClick(window_.get(), Qt::Key_S, Qt::ControlModifier);
        QJsonObject expected = jsonIn(versionOne);
        expected["page"] = "fractal";
        expected["version"] = 2;
        const QJsonObject saved = jsonIn(file.toStdString());

        // The lessons that came later follow those that it holds.
        QJsonObject pages = expected["pages"].toObject();
        QJsonObject lessons = pages["lessons"].toObject();
        QJsonArray all = lessons["lessons"].toArray();
        for (const int later : {6, 7, 8, 9})
            all.append(saved["pages"]["lessons"]["lessons"][later]);
        lessons["lessons"] = all;
        pages["lessons"] = lessons;
        expected["pages"] = pages;
        for (const QString& name : expected["pages"].toObject().keys())
            QCOMPARE(saved["pages"][name], std::as_const(expected)["pages"][name]);
        QCOMPARE(saved, expected);
        QVERIFY(window_->close()); // without a question
    }

    void pagesNotShownSurviveAMoveToAnotherFolder()
    {
        QVERIFY(start(writeVersionOne("tree/old"), {}, pageNamed("taylor")));
        QDir().mkpath(path("tree/new/deep"));
        QVERIFY(QFile::link(path("tree/new/deep"), path("link")));
        QVERIFY(window_->document().saveAs(path("link/two.tessera")));
        QVERIFY(QDir().rename(path("tree"), path("moved")));

        const Workspace::Entry later =
            readWorkspace(path("moved/new/deep/two.tessera")).pages["of-a-later-release"];
        QCOMPARE(later.state, QJsonValue(jsonIn(versionOne))["pages"]["of-a-later-release"].toObject());
        QCOMPARE(readFile(storedPath(later.folder, later.state["file"]).toStdString()), "1,2,3\n");
        QVERIFY(start(path("moved/new/deep/two.tessera")));
        QVERIFY(show("arrays"));
        QCOMPARE(label("words"), "42.0");
        answer(QMessageBox::No);
        QVERIFY(window_->document().save());
        const QJsonValue saved = jsonIn(folder_.path("moved/new/deep/two.tessera"));
        QCOMPARE(saved["pages"]["arrays"]["inputs"][0]["file"], "../../old/data/w.csv");
        QCOMPARE(saved["pages"]["sparse"]["rhs"], "../../old/data/w.csv");
        QCOMPARE(saved["folders"].toObject().keys(), QStringList{"of-a-later-release"});
    }

    void inputsAreCopiedInSoThatTheFolderCanBeHandedOn()
    {
        // Only the first page is made before saving. Its file has the name of another's.
        const QString original = writeScattered("scattered");
        QVERIFY(start(original));
        QVERIFY(run("sum(a) + 10 * sum(b)"));
        QDir().mkpath(path("lecture/inputs"));
        folder_.write("lecture/inputs/CELL.NODE", "someone else's");
        QString question;
        chooseFile(folder_.path("lecture/talk"));
        whenAsked<QMessageBox>([&](QMessageBox& box) {
            question = box.text();
            QTest::mouseClick(box.button(QMessageBox::Yes), Qt::LeftButton);
        });
        QVERIFY(window_->document().saveWithDialog() && settle());
        QVERIFY2(question.startsWith("8 inputs") && question.contains("cell.node"), qPrintable(question));
        QCOMPARE(readFile(folder_.path("lecture/inputs/CELL.NODE")), "someone else's");
        QCOMPARE(QDir(path("lecture/inputs-2")).entryList(QDir::Files),
                 (QStringList{"cell.ele", "cell.node", "w.csv"}));
        QCOMPARE(label("words"), "63.0");
        QVERIFY(!window_->isWindowModified());

        // Undo keeps to the copies, so saving asks nothing.
        QVERIFY(QDir(path("scattered")).removeRecursively());
        QTest::keyClick(window_.get(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(settle() && window_->document().save());
        QVERIFY(QDir().rename(path("lecture"), path("received")));
        QVERIFY(start(path("received/talk.tessera")));
        QCOMPARE(label("words"), "9.0");
        for (const char* name : {"taylor", "body", "sparse", "benchmarks", "lessons"}) {
            QVERIFY(show(name));
            QCOMPARE(window_->page().failure() + message().section("cannot open", 1), "");
        }
        QCOMPARE(window_->page().state(path("received"))["current"], "inputs/own.md");
        QVERIFY(window_->close());
    }

    void inputsMayStayOutsideAndAreCopiedOnce()
    {
        QDir().mkpath(path("here"));
        QVERIFY(QFile::link(folder_.write("far.csv", "1,2,3,4,5\n").c_str(), path("here/near.csv")));
        QVERIFY(start(path("here/near.csv")) && window_->document().saveAs(path("here/a.tessera")));
        QVERIFY(run("sum(near)"));
        answer(QMessageBox::Cancel);
        QVERIFY(!window_->document().save());
        QCOMPARE(readWorkspace(path("here/a.tessera")).pages["arrays"].state["script"], "near");
        answer(QMessageBox::No);
        QVERIFY(window_->document().save());
        QVERIFY(window_->document().save()); // without a second question
        QVERIFY(!QFile::exists(path("here/inputs")));

        for (int time = 0; time < 2; ++time) {
            QVERIFY(start(path("here/a.tessera")));
            chooseFile(folder_.path("here/b" + std::to_string(time)));
            answer(QMessageBox::Yes);
            QVERIFY(window_->document().saveWithDialog());
        }
        QCOMPARE(QDir(path("here")).entryList({"inputs*"}), QStringList{"inputs"});
        QVERIFY(!QFileInfo(path("here/inputs/near.csv")).isSymLink());
        QCOMPARE(readFile(folder_.path("here/inputs/near.csv")), "1,2,3,4,5\n");
    }

    void arraysOfOneFileShareItsCopy()
    {
        QDir().mkpath(path("packed"));
        QVERIFY(start(sample("npz/system.npz")) && run("sum(K) + sum(f)"));
        chooseFile(folder_.path("packed/talk"));
        answer(QMessageBox::Yes);
        QVERIFY(window_->document().saveWithDialog());
        QCOMPARE(QDir(path("packed")).entryList({"inputs*"}), QStringList{"inputs"});
        QVERIFY(QDir().rename(path("packed"), path("unpacked")) && start(path("unpacked/talk.tessera")));
        QCOMPARE(page().state(path("unpacked")).value("inputs")[1]["file"], "inputs/system.npz:f");
        QCOMPARE(label("words"), "5.0");
        page().exportResult(path("unpacked/inputs/system.npz"));
        VERIFY_CONTAINS(message().toStdString(), "this file is an input");
    }

    void aCopyThatIsCancelledOrFailsLeavesNothing()
    {
        QDir().mkpath(path("target"));
        folder_.write("target/inputs", "a file in the folder's way");
        const QStringList inputs{folder_.write("first.csv", "1").c_str(),
                                 folder_.write("second.csv", "2").c_str()};
        const Progress late{[&] { return QFile::exists(path("target/inputs-2/second.csv")); }, {}};
        VERIFY_CONTAINS(test::errorOf([&] { copyInputsInto(path("target"), inputs, late); }), "cancelled");
        VERIFY_CONTAINS(test::errorOf([&] {
                            copyInputsInto(path("target"), {inputs[0], path("gone.csv")}, {});
                        }),
                        "gone.csv: cannot copy");
        QCOMPARE(QDir(path("target")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList{"inputs"});
    }

    void anExportNeverReplacesAnInput()
    {
        const QString workspace = writeScattered("guarded");
        QVERIFY(start(workspace));
        std::filesystem::create_hard_link(folder_.path("guarded/one/w.csv"),
                                          folder_.path("guarded/hard.csv"));
        QVERIFY(QFile::link(path("guarded/one/cell.node"), path("guarded/soft.png")));
        for (const char* name : {"one/w.csv", "two/../hard.csv", "soft.png", "run.json", "all.tessera"}) {
            const std::string file = folder_.path("guarded/") + name;
            const std::string before = readFile(file);
            page().exportResult(file.c_str());
            page().exportPlot(file.c_str());
            QVERIFY(settle());
            VERIFY_CONTAINS(message().toStdString(), file + ": this file is an input");
            QCOMPARE(readFile(file), before);
        }
        QVERIFY(!window_->document().saveAs(path("guarded/own.md")));

        QVERIFY(show("sparse"));
        dynamic_cast<SparsePage&>(window_->page()).exportFactors(path("guarded"));
        QVERIFY(settle());
        VERIFY_CONTAINS(message().toStdString(), "L.mtx: this file is an input");
        QVERIFY(!QFile::exists(path("guarded/U.mtx")));

        const std::string table = folder_.path("guarded/two/w.csv");
        const std::vector<std::string> commands[] = {
            {table, "--export", table},
            {table, "--page", "taylor", "--export", table},
            {workspace.toStdString(), "--page", "fractal", "--export", table},
            {workspace.toStdString(), "--screenshot", folder_.path("guarded/soft.png")}};
        for (const std::vector<std::string>& arguments : commands) {
            const test::Outcome outcome = test::runProgram(TESSERA_GUI_PROGRAM, arguments);
            QCOMPARE(outcome.status, 1);
            VERIFY_CONTAINS(outcome.err, "this file is an input");
        }
        QCOMPARE(readFile(table), "2,4\n");
    }

    void aMissingInputOrDeviceIsReportedAndKept()
    {
        const QString file = writeVersionOne("missing");
        QVERIFY(QFile::remove(path("missing/data/w.csv")));
        QVERIFY(start(file));
        VERIFY_CONTAINS(message().toStdString(), "missing/data/w.csv: cannot open");
        QVERIFY(window_->document().save());
        QJsonObject expected = jsonIn(versionOne);
        expected["version"] = 2;
        QCOMPARE(jsonIn(file.toStdString()), expected);

        writeFile(writeVersionOne("missing").toStdString(),
                  QString::fromStdString(readFile(versionOne)).replace("reference", "cuda:77").toStdString());
        QVERIFY(start(file));
        VERIFY_CONTAINS(message().toStdString(), "cuda:77");
        QCOMPARE(page().state(path("missing"))["device"], "cuda:77");
    }

    void aBadWorkspaceIsRefusedAndLosesNothing()
    {
        QVERIFY(openWindow("arrays") && run("6 * 7"));
        const std::pair<std::string, std::string> cases[] = {
            {R"({"format": "tessera-workspace", "version": 3, "pages": 5})", "version 3, which is newer"},
            {"{\n\"format\": \"tessera-workspace\",\n\"version\" 1}",
             "bad.tessera:3: the workspace is not valid JSON"},
            {"", "not valid JSON"},
            {std::string(100'000, '['), "not valid JSON"},
            {"[1, 2]", "not a workspace"},
            {R"({"format": "tessera-workspace", "version": "1", "pages": {}})", "names no version"},
            {R"({"format": "tessera-workspace", "version": 1, "pages": {"body": 3}})", "'body' is not"}};
        for (const auto& [text, complaint] : cases) {
            window_->open(folder_.write("bad.tessera", text).c_str());
            VERIFY_CONTAINS(notice().toStdString(), complaint);
            QCOMPARE(script(), "6 * 7");
        }
        std::filesystem::resize_file(folder_.path("bad.tessera"), (64 << 20) + 1);
        window_->open(path("bad.tessera"));
        VERIFY_CONTAINS(notice().toStdString(), "past the limit of 67108864 bytes");
        QVERIFY(!window_->document().saveAs(path("nowhere/a.tessera")));
        VERIFY_CONTAINS(notice().toStdString(), "nowhere/a.tessera");
        QTRY_VERIFY(window_->isWindowModified());
    }

    void unsavedWorkPromptsOnExit()
    {
        QVERIFY(openWindow("arrays") && run("1 + 1"));
        answer(QMessageBox::Cancel);
        QVERIFY(!window_->close());
        answer(QMessageBox::Save);
        whenAsked<QFileDialog>([](QFileDialog& dialog) { dialog.reject(); });
        QVERIFY(!window_->close());
        answer(QMessageBox::Save);
        chooseFile(folder_.path("exit"));
        QVERIFY(window_->close());

        QVERIFY(start(path("exit.tessera")));
        QCOMPARE(label("words"), "2");
        QVERIFY(run("3"));
        answer(QMessageBox::Discard);
        QTest::keyClick(window_.get(), Qt::Key_N, Qt::ControlModifier);
        QVERIFY(script().contains("slider"));
        QCOMPARE(readWorkspace(path("exit.tessera")).pages["arrays"].state["script"], "1 + 1");
    }

    void unsavedWorkOfSeveralWindowsSurvives()
    {
        const Storage storage{{}, path("recovery")};
        const auto copies = [&] { return QDir(storage.recoveryFolder).entryList({"*.tessera"}).size(); };
        QVERIFY(start(writeVersionOne("crash"), storage) && run("sum(w) + 100"));
        QTRY_COMPARE(copies(), 1);
        std::unique_ptr<MainWindow> first = std::move(window_);
        QVERIFY(start({}, storage, pageNamed("arrays")));
        QVERIFY(!buttonSaying(*window_, "Recover")); // its owner lives
        QVERIFY(run("200"));
        QTRY_COMPARE(copies(), 2);
        first.reset(); // without closing
        window_.reset();

        QVERIFY(start({}, storage));
        QTest::mouseClick(buttonSaying(*window_, "Later"), Qt::LeftButton);
        QTRY_VERIFY(buttonSaying(*window_, "Recover"));
        QTest::mouseClick(buttonSaying(*window_, "Recover"), Qt::LeftButton);
        QVERIFY(settle());
        QCOMPARE(label("words"), "106.0");
        QVERIFY(window_->isWindowModified() && window_->windowTitle().startsWith("one.tessera"));
        answer(QMessageBox::Discard);
        QVERIFY(window_->close());
        window_.reset();
        QCOMPARE(copies(), 1);

        // A killed process leaves its lock behind.
        QProcess other;
        QDir().mkpath(path("home/tessera"));
        QVERIFY(QDir().rename(storage.recoveryFolder, path("home/tessera/recovery")));
        other.start("env", {"XDG_DATA_HOME=" + path("home"), "XDG_CONFIG_HOME=" + path("home"),
                            "QT_QPA_PLATFORM=offscreen", TESSERA_GUI_PROGRAM});
        const auto locked = [&] {
            return QFileInfo(QDir(path("home/tessera/recovery")).entryInfoList({"*.lock"}).value(0)).size() >
                   0;
        };
        QTRY_VERIFY_WITH_TIMEOUT(locked(), 60'000);
        other.kill();
        QVERIFY(other.waitForFinished() && locked());
        QVERIFY(start({}, {{}, path("home/tessera/recovery")}));
        QTest::mouseClick(buttonSaying(*window_, "Recover"), Qt::LeftButton);
        QCOMPARE(script(), "200");
    }

    void anUnattendedRunStoresNothing()
    {
        const std::vector<std::string> home{"XDG_DATA_HOME=" + folder_.path("unused"),
                                            "XDG_CONFIG_HOME=" + folder_.path("unused")};
        const std::string file = writeVersionOne("quiet").toStdString();
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM,
                                  {file, "--export", folder_.path("q.csv"), "--screenshot",
                                   folder_.path("q.png"), "--theme", "dark", "--size", "900x600"},
                                  home)
                     .status,
                 0);
        QCOMPARE(io::readArray(folder_.path("q.csv")).array.at(0).real(), 42);
        const QImage picture(path("q.png"));
        QCOMPARE(picture.size(), QSize(900, 600));
        QVERIFY(picture.pixelColor(3, 300).lightness() < 80);
        QVERIFY(!QFileInfo::exists(path("unused/tessera")));
        QCOMPARE(readFile(file), readFile(versionOne));

        const test::Outcome newer = test::runProgram(
            TESSERA_GUI_PROGRAM,
            {folder_.write("n.tessera", R"({"version": 9})"), "--export", folder_.path("n.png")}, home);
        QCOMPARE(newer.status, 1);
        VERIFY_CONTAINS(newer.err, "newer");
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM, {"--size", "9x"}).status, 2);
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM, {"--theme", "pink"}).status, 2);
    }

    void preferencesLastAndMayBeDamaged()
    {
        const std::string damaged =
            "[window\n\xff\xfe=\n[window]\ntheme=7\nwidth=-4\nheight=1e99\n"
            "maximised=@Variant(\\0\\0\\0\\t\\x7f\\xff\\xff\\xff)\n[recent]\nfile1=@Rect(\n";
        const Storage storage{folder_.write("window.ini", damaged).c_str()};
        QVERIFY(start(folder_.write("a&b.tsr", "5 + 6").c_str(), storage));
        QCOMPARE(window_->width(), 1280);
        window_->resize(1100, 700);
        QTest::keyClick(window_.get(), Qt::Key_V, Qt::AltModifier);
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_D);
        QVERIFY(window_->close());
        applyTheme(Theme::System);

        QVERIFY(start({}, storage));
        QCOMPARE(window_->size(), QSize(1100, 700));
        QVERIFY(window_->palette().window().color().lightness() < 80);
        auto* recent = window_->findChild<QMenu*>("recent");
        emit recent->aboutToShow();
        QCOMPARE(recent->actions().size(), 3);
        QVERIFY(recent->actions().constFirst()->text().endsWith("a&&b.tsr"));
        recent->actions().constFirst()->trigger();
        QVERIFY(settle());
        QCOMPARE(label("words"), "11");
        QVERIFY(start({}, {path(""), path("window.ini")})); // a folder for a file, and a file for a folder
    }
};

const tessera::test::Registered<WorkspaceTest> registered("workspace");

} // namespace workspace_test

#include "workspace_test.moc"
