// Debian's Qt is not built for ThreadSanitizer, which therefore misses the order that its thread pools and
// queued calls give. In the dev-tsan preset these stand in front of Qt's functions, and state that order.

#include <QCoreApplication>
#include <QEvent>
#include <QThreadPool>

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier)

namespace {

template <class Function>
Function* inQt(const char* symbol)
{
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, symbol));
}

class OrderedTask : public QRunnable {
public:
    OrderedTask(std::function<void()> work, QThreadPool* pool) : work_(std::move(work)), pool_(pool)
    {
        __tsan_release(this);
    }

    void run() override
    {
        __tsan_acquire(this);
        __tsan_acquire(pool_);
        std::exchange(work_, nullptr)();
        __tsan_release(pool_);
    }

private:
    std::function<void()> work_;
    QThreadPool* pool_;
};

// The sender and the receiver share a queued function, and the last to let go of it destroys it.
class OrderedCall : public QtPrivate::QSlotObjectBase {
public:
    explicit OrderedCall(QSlotObjectBase* function) : QSlotObjectBase(perform), function_(function) {}

private:
    static void perform(int operation, QSlotObjectBase* base, QObject* receiver, void** arguments, bool*)
    {
        auto* self = static_cast<OrderedCall*>(base);
        __tsan_acquire(self);
        if (operation == Call) {
            self->function_->call(receiver, arguments);
            __tsan_release(self);
        } else if (operation == Destroy) {
            self->function_->destroyIfLastRef();
            delete self;
        }
    }

    QSlotObjectBase* function_;
};

bool beforeEvent(void** arguments)
{
    if (static_cast<QEvent*>(arguments[1])->type() == QEvent::MetaCall)
        __tsan_acquire(arguments[0]);
    return false;
}

[[maybe_unused]] const bool registered =
    QInternal::registerCallback(QInternal::EventNotifyCallback, beforeEvent);

} // namespace

void QThreadPool::start(std::function<void()> functionToRun, int priority)
{
    start(new OrderedTask(std::move(functionToRun), this), priority);
}

bool QThreadPool::waitForDone(int msecs)
{
    const bool done = inQt<bool(QThreadPool*, int)>("_ZN11QThreadPool11waitForDoneEi")(this, msecs);
    __tsan_acquire(this);
    return done;
}

bool QMetaObject::invokeMethodImpl(QObject* object, QtPrivate::QSlotObjectBase* slot, Qt::ConnectionType type,
                                   void* ret)
{
    auto* call = new OrderedCall(slot);
    __tsan_release(call);
    __tsan_release(object);
    return inQt<bool(QObject*, QtPrivate::QSlotObjectBase*, Qt::ConnectionType, void*)>(
        "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv")(
        object, call, type, ret);
}
