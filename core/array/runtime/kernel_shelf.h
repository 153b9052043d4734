#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace tessera::array {

/// Keeps the latest kernels that were written, under keys that say what they do. A key decides its value's
/// type. Safe to use from several threads.
class KernelShelf {
public:
    explicit KernelShelf(std::size_t capacity) : capacity_(capacity) {}

    /// Null if there is none.
    template <class T>
    std::shared_ptr<const T> find(const std::string& key) const
    {
        const std::scoped_lock lock(mutex_);
        const auto found = kept_.find(key);
        return found == kept_.end() ? nullptr : std::static_pointer_cast<const T>(found->second);
    }

    void keep(const std::string& key, std::shared_ptr<const void> value)
    {
        const std::scoped_lock lock(mutex_);
        if (kept_.emplace(key, std::move(value)).second)
            order_.push_back(key);
        if (order_.size() > capacity_) {
            kept_.erase(order_.front());
            order_.pop_front();
        }
    }

    /// The value for this key, or else the pointer that `make` gives, which is then kept.
    template <class T, class Make>
    std::shared_ptr<const T> obtain(const std::string& key, Make make)
    {
        std::shared_ptr<const T> value = find<T>(key);
        if (!value)
            keep(key, value = make());
        return value;
    }

private:
    std::size_t capacity_;
    mutable std::mutex mutex_;
    std::unordered_map<std::string, std::shared_ptr<const void>> kept_;
    std::deque<std::string> order_; // the oldest first
};

} // namespace tessera::array
